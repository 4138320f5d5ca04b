"""Work beside a task's branch, once its worktree has been removed and built again."""

from pathlib import Path

import pytest

from tests.support.untidy import allow, settled, work
from tests.support.waiting import wait_for


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("save half; echo rest > README.md; git stash -q", "was stashed"),
        ("save half; git switch -q --detach HEAD~1; touch rest", "off its branch"),
    ],
    ids=["stashed", "detached"],
)
def test_it_still_holds_the_finish_after_a_restore(server, repo, project, script, reason):
    task = work(server, project, script)
    server.call("DELETE", f"/tasks/{task['id']}")
    wait_for(lambda: not Path(task["worktree"]).exists())
    server.post(f"/tasks/{task['id']}/restore")

    server.post(f"/tasks/{task['id']}/done")

    task = settled(server, task)
    [held] = task["held"]
    assert reason in held
    assert "half" in repo.files(allow(server, task)["end_commit"])


@pytest.mark.parametrize(
    "script",
    [
        "mkdir a; echo only-copy > a/b; git add a; git sparse-checkout set c; "
        "printf '<<<<<<< a\\n=======\\n>>>>>>> b\\n' > README.md",
        "git switch -q --detach; save half; save only-copy; "
        "git -c sequence.editor='sed -i 1ibreak' rebase -i HEAD~2",
    ],
    ids=["staged outside a sparse checkout", "detached, and being rebased"],
)
def test_what_only_gits_own_state_holds_is_in_a_snapshot(server, repo, project, script):
    task = work(server, project, script)
    server.call("DELETE", f"/tasks/{task['id']}")
    wait_for(lambda: not Path(task["worktree"]).exists())

    assert "+only-copy" in repo.git("log", "--patch", "--glob=refs/dalang/snapshots")


def test_a_fork_begins_with_work_that_was_off_the_branch(server, repo, project):
    repo.git("branch", "topic")
    repo.commit({"later": "later\n"})
    parent = work(server, project, "git switch -q --detach topic; echo draft > draft")

    fork = server.post(f"/tasks/{parent['id']}/fork", body="test -e draft")
    server.post(f"/tasks/{fork['id']}/start")

    assert Path(settled(server, fork)["worktree"], "draft").read_text() == "draft\n"
