"""An agent's git, beside the user's branches and stash."""

from pathlib import Path

import pytest

from tests.support.repos import Repo
from tests.support.untidy import AS_AGENT, allow, install_hook, settled, told, work
from tests.support.waiting import wait_for


@pytest.fixture
def user(repo):
    """On a branch of their own, with another branch, a tag and a stash entry."""
    repo.commit({"a.txt": "one\n", "b.txt": "two\n"})
    repo.commit_aside("idea", "main", {"idea.txt": "idea"})
    repo.git("tag", "v1")
    repo.git("switch", "-qc", "mine")
    repo.write({"b.txt": "two\nunfinished thought\n"})
    repo.git("stash", "-q")
    return repo


def theirs(repo):
    refs = repo.git("for-each-ref", "refs/heads", "refs/tags", "refs/stash").splitlines()
    stash = repo.git("stash", "list", "--format=%H %gs")
    return [ref for ref in refs if "/dalang/" not in ref], stash, repo.git("status", "-sb")


@pytest.mark.parametrize(
    "attempt",
    [
        "git switch -q main; git commit --allow-empty -m x",
        "git branch -f main",
        "git branch -D idea",
        "git branch -m idea taken",
        "git branch -M main",
        "git branch -C main",
        "git update-ref refs/heads/main HEAD",
        "git -c core.hooksPath=/dev/null update-ref refs/heads/main HEAD",
        "git push . HEAD:main",
        "git fetch . HEAD:main",
        "git tag -f v1",
        "git stash pop",
        "git stash drop",
        "git -c alias.pop='stash pop' pop",
        "git worktree prune",
        'git show HEAD | git -C "$DALANG_REPO" apply',
        "git reflog expire --expire=now --all",
        'git -C "$DALANG_REPO" merge "$DALANG_BRANCH"',
        'git -C "$DALANG_REPO" stash drop',
        'cd "$DALANG_REPO"; git reset --hard "$DALANG_BRANCH"',
        '"$(git --exec-path)/git" -C "$DALANG_REPO" merge "$DALANG_BRANCH"',
        'echo x >> a.txt; "$(git --exec-path)/git" stash',
    ],
)
def test_what_is_the_users_cannot_be_changed(server, user, attempt):
    before = theirs(user)
    script = f"save work; if ({attempt}); then exit 1; fi; git switch -q $DALANG_BRANCH"

    task = work(server, server.add_project(user), script)

    assert (task["problem"], theirs(user)) == (None, before)


def test_a_submodules_branches_and_hooks_are_its_own(server, user, tmp_path):
    library = Repo.create(tmp_path / "library")
    user.git("switch", "-q", "main")
    user.git("submodule", "add", "-q", library.path, "library")
    user.git("commit", "-qm", "Add the library")
    user.git("switch", "-q", "mine")
    before = user.tip("main")
    script = """
        git -c protocol.file.allow=always submodule update -q --init
        test -z "$(git -C library config core.hooksPath)"
        save work; if git update-ref refs/heads/main HEAD; then exit 1; fi
    """

    task = work(server, server.add_project(user, base_branch="main"), script)

    assert (task["problem"], task["stage"], user.tip("main")) == (None, "done", before)


def test_an_agent_has_a_stash_of_its_own(server, user):
    before = theirs(user)
    script = """
        test -z "$(git stash list)"
        mkdir sub; echo new > sub/c.txt; echo changed > a.txt
        (cd sub/..; git stash push -u -m first); test ! -e sub/c.txt; grep -q one a.txt
        echo other > b.txt; git stash; test "$(git stash list | wc -l)" -eq 2
        git show 'stash@{1}:a.txt' | grep -q changed
        git stash drop; git stash pop; git stash clear
    """

    task = work(server, server.add_project(user), script)

    assert theirs(user) == before
    assert server.land(task)["state"] == "landed"
    assert [user.show("main", f) for f in ("a.txt", "b.txt", "sub/c.txt")] == [
        "changed",
        "two",
        "new",
    ]


def test_its_own_branches_and_other_repositories_are_free(server, repo, project, tmp_path):
    script = f"""
        git init -q -b main {tmp_path}/other
        (cd {tmp_path}/other; save one; echo x > one; git stash; git rev-parse refs/stash)
        git switch -qc side; save a; git branch -m renamed; save b; git tag mark; git tag -d mark
        git switch -q $DALANG_BRANCH; git merge -q renamed; git branch -D renamed
        git worktree add -q -b helper {tmp_path}/helper; (cd {tmp_path}/helper; save c)
        git merge -q helper; git commit -q --amend -m reworded
    """

    task = work(server, project, script)

    assert server.land(task)["state"] == "landed"
    assert repo.files() == {"README.md", "a", "b", "c"}


def test_the_repositorys_hooks_run_even_with_no_verify(server, repo, project, tmp_path):
    install_hook(repo, "pre-commit", f"echo ran >> {tmp_path}/log; test ! -e bad")
    install_hook(repo, "commit-msg", 'echo "Checked: yes" >> "$1"')
    script = (
        "save good; touch bad; git add bad; if git commit -nm bad; then exit 1; fi; git rm -qf bad"
    )

    task = work(server, project, script)

    assert repo.git("log", "-1", "--format=%B", task["end_commit"]).split() == [
        "good",
        "Checked:",
        "yes",
    ]
    assert (tmp_path / "log").read_text() == "ran\nran\n"


def test_the_projects_commands_do_not_reach_the_users_stash_either(server, user):
    before, command = theirs(user), "git stash; git stash pop || true"
    project = server.add_project(user, setup=command, verify=command)

    assert server.land(work(server, project, "save work"))["state"] == "landed"
    assert (theirs(user)[1], user.show("main", "b.txt")) == (before[1], "two")


def test_another_worktree_cannot_be_removed(server, user, tmp_path):
    user.git("worktree", "add", "-q", tmp_path / "idea", "idea")

    work(server, server.add_project(user), f"git worktree remove -f {tmp_path}/idea || true")

    assert (tmp_path / "idea/idea.txt").exists()


def test_what_it_configures_holds_for_its_worktree_alone(server, repo, project):
    repo.with_origin()
    before = repo.read(".git/config")
    script = """
        git config user.email bot@example.com; git config --local core.hooksPath /dev/null
        test "$(git config user.email)" = bot@example.com; git config --unset user.email
        if git remote remove origin; then exit 1; fi
        save work; if git update-ref refs/heads/main HEAD; then exit 1; fi
    """

    work(server, project, script)

    assert repo.read(".git/config") == before


def test_an_autostash_that_conflicts_goes_to_its_own_stash(server, user):
    before = theirs(user)
    script = """
        git switch -qc side; echo side > a.txt; git commit -qam side; git switch -q -
        echo mine > a.txt; git rebase --autostash side || true
        git reset -q --hard; git checkout 'stash@{0}' -- a.txt; git stash drop; git branch -d side
    """

    task = work(server, server.add_project(user), script)

    assert (user.show(task["end_commit"], "a.txt"), theirs(user)) == ("mine", before)


def test_a_worktree_that_it_adds_does_not_take_the_users_branch(server, user, tmp_path):
    work(server, server.add_project(user), f"git worktree add {tmp_path}/baseline main")

    user.git("switch", "main")
    assert (tmp_path / "baseline/a.txt").exists()


def test_it_pushes_only_branches_of_its_own(server, repo, project):
    origin = repo.with_origin()
    script = "save a; git push origin HEAD:try; save b; git push origin HEAD:try"

    task = work(server, project, f"{script}; git push origin HEAD:main || true")

    assert (origin.tip("main"), origin.tip("try")) == (repo.tip(), task["end_commit"])


@pytest.mark.parametrize("commit", ["HUSKY=0 git commit", "git commit --no-verify"])
def test_a_refused_message_cannot_be_forced(server, repo, project, commit):
    install_hook(repo, "commit-msg", '[ "$HUSKY" = 0 ] || grep -q ^feat "$1"')

    task = work(server, project, f"{commit} --allow-empty -m bad || true")

    assert task["end_commit"] == repo.tip()


def test_git_add_passes_over_what_was_copied(server, repo):
    repo.write({"local [1].json": "SECRET"})

    task = work(server, server.add_project(repo, copy=["local*"]), "test -e local*; save work")

    assert repo.files(task["end_commit"]) == {"README.md", "work"}
    assert "SECRET" not in repo.git("cat-file", "--batch-all-objects", "--batch")


def test_no_command_stores_a_copied_secret(server, repo):
    repo.commit({".gitignore": ".env\n"})
    repo.write({".env": "SECRET"})
    script = """
        for storing in 'stash --all' 'add -f .env' 'add -f .' 'hash-object -w .env'; do
            if git $storing; then exit 1; fi
        done
        touch draft; git stash -u; git stash pop; test -e .env
    """

    task = work(server, server.add_project(repo, copy=[".env"]), script)

    assert "draft" in repo.files(task["end_commit"])
    assert "SECRET" not in repo.git("cat-file", "--batch-all-objects", "--batch")


@pytest.mark.parametrize(
    "trespass",
    [
        "save x; bare_git update-ref refs/heads/main HEAD",
        "git switch -q main; echo x > x; git add x; bare_git commit -qm x",
        "save x; bare_git branch -f main",
        'save x; git rev-parse HEAD > "$DALANG_REPO/.git/refs/heads/main"',
        'save x; "$(git --exec-path)/git" stash drop || true',
    ],
)
def test_a_change_that_got_past_is_undone_and_holds_the_task(server, user, trespass):
    before = theirs(user)

    task = work(server, server.add_project(user), trespass)

    assert theirs(user) == before
    assert (task["stage"], len(task["held"])) == ("executing", 1)
    assert "Dalang put" in task["held"][0]
    assert "x" in user.files(allow(server, task)["end_commit"])


def test_it_is_undone_after_a_run_that_fails_too(server, user):
    before = theirs(user)

    task = server.start_task(
        server.add_project(user), f"{AS_AGENT}save x; bare_git branch -f main; false"
    )

    wait_for(lambda: "put it back" in " ".join(told(server, task)))
    assert theirs(user) == before


def asked(server, project):
    return [call for call in server.get("/inbox", project=project) if call["need"] == "restore"]


def test_what_was_deleted_and_pruned_is_restored_from_the_inbox(server, user):
    user.git("tag", "-am", "Release", "v2", "idea")
    before, project = theirs(user), server.add_project(user)
    script = """
        save x; bare_git branch -D idea; bare_git tag -d v1 v2; bare_git stash clear
        bare_git reflog expire --expire=now --all; bare_git gc -q --prune=now
    """
    work(server, project, script)

    for call in asked(server, project):
        assert server.cli("storage", "restore", call["lost_ref_id"]).returncode == 0

    assert (theirs(user), asked(server, project)) == (before, [])


def test_a_branch_that_was_moved_back_is_restored_beside_it(server, user):
    tip, project = user.tip("idea"), server.add_project(user)
    work(server, project, "save x; bare_git branch -f idea main")

    [call] = asked(server, project)
    server.post(f"/storage/refs/{call['lost_ref_id']}/restore")

    assert user.tip("idea-restored") == tip


def test_a_branch_made_during_the_run_can_be_restored_after_a_dismissal(server, user, tmp_path):
    script = f"until [ -e {tmp_path}/go ]; do sleep 0.05; done; bare_git branch -D late"
    task = server.start_task(project := server.add_project(user), AS_AGENT + script)
    server.wait_status(task, "working")
    user.commit_aside("late", "main", {"late.txt": "late"})
    tip = user.tip("late")
    server.post(f"/tasks/{task['id']}/snapshots")
    wait_for(lambda: user.git("for-each-ref", f"--contains={tip}", "refs/dalang/before"))
    (tmp_path / "go").touch()
    [call] = wait_for(lambda: asked(server, project))

    assert server.cli("storage", "dismiss", call["lost_ref_id"]).returncode == 0

    assert asked(server, project) == []
    assert "Your branch late was deleted" in str(server.get("/storage/refs"))
    server.post(f"/storage/refs/{call['lost_ref_id']}/restore")
    assert user.tip("late") == tip


def test_the_users_stash_does_not_land_however_it_was_applied(server, user):
    task = work(server, server.add_project(user), "bare_git stash apply; save work")

    assert "stash entry" in task["held"][0]


def test_what_the_user_does_meanwhile_is_left_alone(server, user, tmp_path):
    user.git("branch", "review")
    script = f"{AS_AGENT}save work; touch started; until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    task = server.start_task(server.add_project(user), script)
    wait_for(Path(task["worktree"], "started").exists)
    user.git("stash", "pop")
    user.git("commit", "-qam", "Finish the thought")
    user.git("checkout", "-qB", "review", task["branch"])
    user.git("switch", "-q", "main")
    user.git("merge", "-q", task["branch"])
    user.git("merge", "-q", "idea")
    user.git("branch", "-d", "idea")
    after = theirs(user)
    (tmp_path / "go").touch()

    task = settled(server, task)

    assert (task["problem"], told(server, task), theirs(user)) == (None, [], after)
    assert asked(server, task["project_id"]) == []
