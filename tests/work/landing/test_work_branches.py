from pathlib import Path

import pytest

from tests.support.repos import Repo
from tests.support.waiting import wait_for


@pytest.fixture
def origin(repo):
    return repo.with_origin()


def copy_on(origin, task):
    return origin.git("rev-parse", "--quiet", "--verify", task["branch"], check=False)


def resume_elsewhere(server, project, task):
    """Delete its worktree, and return the one that is built for it again."""
    server.post(f"/projects/{project}/worktrees/delete", paths=[task["worktree"]])
    server.post(f"/tasks/{task['id']}/start")
    return Repo(server.wait_status(task, "working")["worktree"])


def commit_in(server, task, files):
    tip = Repo(task["worktree"]).commit(files)
    server.post(f"/tasks/{task['id']}/snapshots")
    return tip


def test_branches_go_to_origin_only_on_request_and_never_by_force(server, project, origin):
    task = server.finish_task(project, "echo work > new")
    assert not copy_on(origin, task)

    server.cli("project", "set", project, "--push-branches")
    wait_for(lambda: copy_on(origin, task) == task["end_commit"])

    Repo(task["worktree"]).git("reset", "--hard", task["base_commit"])
    commit_in(server, task, {"other": "Rewritten\n"})
    wait_for(lambda: any("no push is forced" in n["body"] for n in server.get("/notifications")))
    assert copy_on(origin, task) == task["end_commit"]


def test_a_resume_takes_newer_commits_from_origin_but_undoes_no_rewind(server, repo, origin):
    project = server.add_project(repo, push_branches=True)
    task = server.wait_status(server.start_task(project, "", agent="listener"), "working")
    first = commit_in(server, task, {"one": "1\n"})
    snapshot = server.get(f"/tasks/{task['id']}/snapshots")[0]
    commit_in(server, task, {"two": "2\n", ".claude/WAL.md": "Private\n"})
    wait_for(lambda: copy_on(origin, task) not in ("", first))
    assert origin.files(task["branch"]) == {"README.md", "one", "two"}

    server.post(f"/tasks/{task['id']}/rewind", snapshot=snapshot["id"])
    assert resume_elsewhere(server, project, task).tip() == first

    origin.commit_aside(task["branch"], copy_on(origin, task), {"theirs": "3\n"})
    worktree = resume_elsewhere(server, project, task)
    assert worktree.tip() == copy_on(origin, task)
    assert Path(worktree.path, "theirs").exists()
