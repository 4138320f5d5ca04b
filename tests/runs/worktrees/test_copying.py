"""What comes along from the user's checkout."""

from pathlib import Path

from tests.support.repos import Repo


def worktree_of(server, repo, **settings):
    return Path(server.finish_task(server.add_project(repo, **settings), "touch a")["worktree"])


def test_links_stay_links_and_lead_into_the_worktree(server, repo, tmp_path):
    repo.commit({"packages/shared/index.js": "1\n"})
    repo.write({"node_modules/lint/cli.js": "", "node_modules/.bin/shim": f"{repo.path}/x\n"})
    links = {
        ".bin/lint": "../lint/cli.js",
        "shared": repo.path / "packages/shared",
        "outside": "../../outside",
    }
    for name, target in links.items():
        (repo.path / "node_modules" / name).symlink_to(target)

    modules = worktree_of(server, repo, copy=["node_modules"]) / "node_modules"

    assert {name: str((modules / name).readlink()) for name in links} == {
        ".bin/lint": "../lint/cli.js",
        "shared": "../packages/shared",
        "outside": str(tmp_path.resolve() / "outside"),
    }
    assert (modules / ".bin/shim").read_text() == f"{modules.parent}/x\n"


def test_the_untracked_file_behind_a_link_comes_too(server, repo):
    repo.write({"secrets/dev.env": "A=1\n"})
    (repo.path / ".env").symlink_to("secrets/dev.env")

    task = server.finish_task(server.add_project(repo, copy=[".env"]), "wc -c < .env > a")

    assert repo.show(task["branch"], "a").strip() == "4"
    assert repo.files(task["branch"]) == {"README.md", "a"}


def test_verify_is_not_given_code_that_the_user_has_yet_to_commit(server, repo):
    repo.commit({".gitignore": "local.py\n"})
    repo.write({"conf/draft.py": "", "conf/local.py": "", "conf/dev.json": "", "named.py": ""})
    verify = "ls conf/local.py conf/dev.json named.py && test ! -e conf/draft.py"
    project = server.add_project(repo, copy=["conf", "named.py"], verify=verify)
    assert server.land(server.finish_task(project, "touch a"))["state"] == "landed"


def test_a_tracked_file_that_the_work_deleted_is_not_copied_back_for_verify(server, repo):
    repo.commit({"conf/needed": "1\n"})
    project = server.add_project(repo, copy=["conf"], verify="test -e conf/needed")
    assert server.land(server.finish_task(project, "rm conf/needed"))["state"] == "failed"


def test_worktreeinclude_brings_what_it_matches_and_git_ignores(server, repo):
    repo.commit(
        {".gitignore": "*.key\n", ".worktreeinclude": "keys/\n!keys/no.key\n*.key\n!no.key\n"}
    )
    repo.write({"keys/a.key": "", "keys/draft.txt": "", "b.key": "", "no.key": ""})

    tree = worktree_of(server, repo)

    names = ("keys/a.key", "keys/draft.txt", "b.key", "no.key")
    assert [name for name in names if (tree / name).exists()] == ["keys/a.key", "b.key"]


def test_ignored_instructions_reach_the_agent_and_not_verify(server, repo):
    repo.commit({".gitignore": "CLAUDE.local.md\nAGENTS.md\n.claude/\n", "api/app": ""})
    names = ["CLAUDE.local.md", "api/AGENTS.md", ".claude/settings.local.json", ".claude/rules/a"]
    repo.write(dict.fromkeys([*names, ".claude/worktrees/other"], "mine\n"))
    project = server.add_project(repo, verify="! test -e CLAUDE.local.md")

    task = server.finish_task(project, f"cat {' '.join(names)} | wc -l > a")

    assert repo.show(task["branch"], "a").strip() == "4"
    assert not Path(task["worktree"], ".claude/worktrees").exists()
    assert server.land(task)["state"] == "landed"


def test_a_linked_worktree_of_a_bare_clone_is_the_source(server, repo, tmp_path):
    repo.git("clone", "--quiet", "--bare", ".", tmp_path / "bare.git")
    Repo(tmp_path / "bare.git").git("worktree", "add", "--quiet", tmp_path / "main", "main")
    (main := Repo(tmp_path / "main")).write({".env": "A=1\n"})
    assert (worktree_of(server, main, copy=[".env"]) / ".env").exists()


def test_a_checkout_with_a_separate_git_folder_is_the_source(server, repo, tmp_path):
    repo.git("init", "--quiet", "--separate-git-dir", tmp_path / "apart.git")
    repo.write({".env": "A=1\n"})
    assert (worktree_of(server, repo, copy=[".env"]) / ".env").exists()
