import os
from pathlib import Path

import pytest

from tests.support.repos import Repo
from tests.support.waiting import wait_for

MIB = 2**20


@pytest.fixture
def working(new_server, repo):
    """A server with a budget of 8 MiB, a live task of it, and the task's worktree."""
    new_server.configure(snapshots={"budget_mib": 8})
    server = new_server.start()
    task = server.wait_status(server.start_task(server.add_project(repo), "sleep 600"), "working")
    return server, task, Repo(task["worktree"])


def change(repo, working, marker, files):
    """Returns the automatic snapshot that has the change."""
    server, task, worktree = working
    worktree.write({**files, marker: ""})

    def newest():
        found = server.get(f"/tasks/{task['id']}/snapshots")[:1]
        return next((each for each in found if marker in repo.files(each["commit"])), None)

    return wait_for(newest)


def test_a_large_file_stops_at_its_share_and_source_goes_on(repo, working):
    change(repo, working, "first", {"data": os.urandom(3 * MIB)})

    snapshot = change(repo, working, "second", {"data": os.urandom(3 * MIB), "app.py": "code"})

    assert snapshot["omitted"] == {"data": "over the task's budget of 8 MiB"}
    assert repo.show(snapshot["commit"], "app.py") == "code"
    assert 3 * MIB < working[0].get("/storage")["totals"]["snapshots"] < 4 * MIB


def test_an_unchanged_file_is_paid_for_once(repo, working):
    change(repo, working, "first", {"data": os.urandom(3 * MIB)})
    assert "data" in repo.files(change(repo, working, "second", {})["commit"])


def test_a_file_beyond_the_budget_outlives_its_deletion(repo, working):
    server, task, worktree = working
    change(repo, working, "first", {"data": (content := os.urandom(5 * MIB))})

    (worktree.path / "data").unlink()

    (kept,) = wait_for(lambda: server.get("/storage/kept", task=task["id"]))
    assert Path(kept["folder"], "data").read_bytes() == content
