"""Which shell a project's variables come from, and that their values stay secret."""

import json

from tests.support.repos import Repo
from tests.support.untidy import install_hook


def names(server, project):
    return set(server.get(f"/projects/{project}/environment")["names"])


def test_a_shell_in_the_project_replaces_the_one_before(server, repo, project):
    server.give_shell(project, repo.path, {"OLD": "1"})
    (repo.path / "deep").mkdir()
    assert server.give_shell(project, repo.path / "deep", {"NEW": "1"})["lost"] == ["OLD"]
    assert names(server, project) == {"NEW", "PATH", "HOME"}


def test_a_shell_in_another_repository_is_not_taken(server, project, tmp_path):
    other = Repo.create(tmp_path / "other")
    assert not server.give_shell(project, other.path, {"THEIRS": "1"})["is_taken"]


def test_a_shell_in_a_tasks_worktree_is_not_taken(server, project):
    task = server.finish_task(project, "touch a")
    assert not server.give_shell(project, task["worktree"], {"THEIRS": "1"})["is_taken"]


def test_a_shell_in_no_repository_serves_until_one_from_inside(server, repo, project):
    taken = [
        server.give_shell(project, folder, {"A": str(number)})["is_taken"]
        for number, folder in enumerate(["/", "/", repo.path, "/"])
    ]
    assert taken == [True, True, True, False]


def test_values_are_in_no_reply_event_log_or_database(server, repo, project):
    reply = server.give_shell(project, repo.path, server.env | {"SHOP_KEY": "periwinkle-7"})
    task = server.finish_task(project, 'test "${#SHOP_KEY}" = 12 && touch a')

    replies = [reply, server.get(f"/projects/{project}/environment"), server.events(task)]
    files = [*server.home.root.glob("dalang.db*"), *server.home.logs.rglob("*.*")]
    assert "SHOP_KEY" in reply["names"]
    assert "periwinkle" not in json.dumps(replies)
    assert not [file for file in files if b"periwinkle" in file.read_bytes()]


def test_variables_that_are_too_large_are_refused_without_an_echo(server, repo, project):
    path, variables = f"/projects/{project}/environment", {"BIG": "x" * 600_000}
    refusal = server.refusal("PUT", path, folder=str(repo.path), variables=variables)
    assert ("512 KiB" in refusal["message"], "xxx" in refusal["message"]) == (True, False)


def test_a_removed_project_does_not_keep_them(server, repo, project):
    server.give_shell(project, repo.path, {"SHOP_KEY": "1"})
    server.call("DELETE", f"/projects/{project}")
    assert "SHOP_KEY" not in names(server, server.add_project(repo))


def test_dalangs_git_has_the_shell_of_its_project_and_of_no_other(own_server, repo, tmp_path):
    server, other = own_server, Repo.create(tmp_path / "other")
    project = server.add_project(repo)
    names = [f"GIT_{who}_{what}" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")]
    shell = dict.fromkeys(names, "shop@example.org") | {"VIRTUAL_ENV": "/mine"}
    server.give_shell(project, repo.path, shell | {"PATH": f"/mine/bin:/nvm:{server.env['PATH']}"})
    install_hook(repo, "post-checkout", f'echo "$VIRTUAL_ENV$PATH" > {tmp_path}/seen')
    server.restart(DALANG_BORROWED_SHELL="1", **dict.fromkeys(names, "first@example.org"))

    tasks = [server.finish_task(each, "touch a") for each in (project, server.add_project(other))]
    server.land(tasks[0])
    server.wait_landing(tasks[0], "landed")

    assert repo.git("log", "-2", "--topo-order", "--format=%ae").split() == ["shop@example.org"] * 2
    seen = (tmp_path / "seen").read_text()
    assert ("/nvm:" in seen, "/mine" in seen) == (True, False)
    author = other.git("log", "-1", "--format=%ae", tasks[1]["branch"])
    assert author.strip() not in ("shop@example.org", "first@example.org")
