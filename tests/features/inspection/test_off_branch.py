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
