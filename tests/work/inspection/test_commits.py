"""Only a task's own commits land."""

from pathlib import Path

import pytest

from tests.support.repos import Repo
from tests.support.untidy import AS_AGENT, allow, settled, work
from tests.support.waiting import wait_for


@pytest.fixture
def feature(repo):
    repo.git("switch", "-qc", "feature")
    repo.commit({"private.txt": "not ready\n"}, "Half a feature")
    repo.git("switch", "-q", "main")


@pytest.mark.parametrize(
    "how",
    [
        "git merge -q feature; save work",
        "save work; git merge -q --no-edit feature",
        "save work; git rebase -q feature",
        "save work; git cherry-pick feature",
        "git switch -q feature; echo work > work",
        "git merge -q --squash feature; save work",
        "git cherry-pick -n feature",
        "git reset -q --hard feature; git commit -q --amend --no-edit --allow-empty; save work",
    ],
)
def test_commits_of_another_branch_are_held(server, project, feature, how):
    task = work(server, project, how)

    [held] = task["held"]
    assert "Half a feature" in held


def test_a_person_may_let_them_through(server, repo, project, feature):
    task = allow(server, work(server, project, "git cherry-pick feature"))

    assert server.land(task)["state"] == "landed"
    assert "private.txt" in repo.files()


def test_commits_of_another_task_are_held(server, project):
    other = work(server, project, "save other")

    assert work(server, project, f"git merge -q {other['branch']}; save work")["held"]


@pytest.mark.parametrize(
    "catch_up",
    [
        "git merge -q --no-edit main",
        "git rebase -q main",
        "git rebase -q --force-rebase HEAD~1 && git cherry-pick main",
    ],
)
def test_a_commit_that_the_target_has_dropped_does_not_return(server, repo, project, catch_up):
    task = work(server, project, "save work")
    repo.commit({"oops.txt": "oops\n"}, "Oops")
    Repo(task["worktree"]).git("-c", f"alias.x=!{catch_up}", "x")
    server.post(f"/tasks/{task['id']}/done")
    repo.git("reset", "-q", "--hard", "HEAD~1")

    landing = server.land(task)

    assert (landing["state"] != "landed", "Oops" in landing["reason"]) == (True, True)
    assert repo.files() == {"README.md"}


@pytest.mark.parametrize("how", ["rebase -q main", "reset -q --soft main"])
def test_nor_as_a_copy_in_a_task_that_started_from_it(server, repo, project, how):
    repo.commit({"oops.txt": "oops\n"}, "Oops")
    task = work(server, project, "save work")
    repo.git("reset", "-q", "--hard", "HEAD~1")
    repo.commit({"later.txt": "later\n"})
    worktree = Repo(task["worktree"])
    worktree.git(*how.split())
    worktree.git("checkout", "main", "--", "later.txt")

    assert "Oops" in server.land(task)["reason"]
    assert "oops.txt" not in repo.files()


def test_unpushed_commits_do_not_reach_origin_by_a_merge(server, repo, project):
    origin = repo.with_origin()
    task = work(server, project, "save work")
    repo.commit({"local.txt": "local\n"}, "Local only")
    Repo(task["worktree"]).git("merge", "-q", "--no-edit", "main")

    server.post(f"/tasks/{task['id']}/land", destination="origin")

    assert "not pushed" in server.wait_landing(task)["landing"]["reason"]
    assert origin.files("main") == {"README.md"}


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_on_another_target_the_history_of_its_base_stays_behind(server, repo, project, method):
    repo.git("branch", "release")
    repo.commit({"next.txt": "for the next version\n"})
    task = work(server, project, "save fix")

    server.post(f"/tasks/{task['id']}/land", target="release", method=method)

    assert server.wait_landing(task)["landing"]["state"] == "landed"
    assert repo.files("release") == {"README.md", "fix"}


def test_what_the_agent_pulled_from_origin_does_not_come_along(server, repo, project):
    origin = repo.with_origin()
    origin.commit_aside("main", "main^0", {"theirs.txt": "a colleague's"})
    task = work(server, project, "save work; git pull -q --no-rebase --no-edit origin main")

    assert server.land(task)["state"] == "landed"
    assert repo.files() == {"README.md", "work"}


@pytest.mark.parametrize("rewrite", ["rebase -q upstream", "commit -q --amend -m Reworded"])
def test_a_target_that_was_only_rewritten_takes_the_work(server, repo, project, rewrite):
    repo.commit_aside("upstream", "main", {"theirs": "theirs"})
    repo.commit({"mine": "mine\n"}, "Mine")
    task = work(server, project, "save work")
    repo.git(*rewrite.split())
    before = repo.tip()

    assert server.land(task)["state"] == "landed"
    assert repo.git("log", "--format=%s", f"{before}..") == "work"


@pytest.mark.parametrize("how", ["reset -q --soft main", "merge -q --no-edit -s ours main"])
def test_work_that_undoes_what_landed_meanwhile_is_held(server, repo, project, how):
    task = work(server, project, "save work")
    repo.commit({"later.txt": "later\n"})
    Repo(task["worktree"]).git(*how.split())

    assert "undoes what others changed in later.txt" in server.land(task)["reason"]


def test_a_copy_of_its_branch_does_not_make_its_commits_foreign(server, repo, project):
    task = work(server, project, "save one; save two; git commit -q --amend -m second")
    repo.git("branch", "backup", task["branch"])
    repo.git("tag", "looked-at", task["branch"])

    assert server.land(task)["state"] == "landed"


ASIDE = pytest.mark.parametrize("aside", ["-c try", "--detach"])


@ASIDE
def test_commits_left_on_a_side_branch_are_not_left_out(server, project, aside):
    task = work(server, project, f"git switch -q {aside}; save half; git switch -q -; save rest")

    assert "side branch" in task["held"][0]


@ASIDE
def test_nor_once_the_worktree_has_been_rebuilt(server, project, aside):
    task = work(server, project, f"git switch -q {aside}; save half; git switch -q -; save rest")
    server.call("DELETE", f"/tasks/{task['id']}")
    wait_for(lambda: not Path(task["worktree"]).exists())
    server.post(f"/tasks/{task['id']}/restore")

    server.post(f"/tasks/{task['id']}/done")

    assert "side branch" in settled(server, task)["problem"]


def test_a_task_that_only_caught_up_has_no_changes(server, repo, project, tmp_path):
    script = f"until [ -e {tmp_path}/go ]; do sleep 0.05; done; git merge -q main"
    task = server.start_task(project, AS_AGENT + script)
    server.wait_status(task, "working")
    repo.commit({"later.txt": "later\n"})
    Path(tmp_path, "go").touch()

    assert settled(server, task)["no_changes"]
    assert not work(server, project, "save work")["no_changes"]
