"""What a task builds on: origin's tip, a branch, or another task."""

import json

from tests.support.repos import Repo
from tests.support.waiting import wait_for


def changed(server, task):
    return [file["path"] for file in server.get(f"/tasks/{task['id']}/diff")["files"]]


def update(server, task, **onto):
    updated = server.post(f"/tasks/{task['id']}/update", **onto)
    server.wait_done(task)
    return updated


def test_a_stack_of_three_follows_and_lands_in_order(server, repo, project):
    low = server.finish_task(project, "echo 1 >> low", title="Low")
    middle = server.finish_task(project, "cp low middle", title="Middle", base_branch=low["branch"])
    top = server.finish_task(project, "echo top >> low", title="Top", stacked_on=middle["id"][:6])
    assert (middle["stacked_on"], middle["base_branch"]) == (low["id"], "main")
    assert (changed(server, middle), changed(server, top)) == (["middle"], ["low"])
    assert (
        "above it"
        in server.refusal("POST", f"/tasks/{low['id']}/update", stacked_on=top["id"])["message"]
    )
    repo.commit({"theirs": ""}, "Theirs")
    update(server, low)
    wait_for(lambda: "theirs" in repo.files(top["branch"]))
    server.post("/landings", task_ids=[top["id"], middle["id"]], method="merge")
    assert f"task land {low['id']}" in server.wait_landing(middle, "waiting")["landing"]["reason"]

    server.call("PATCH", f"/tasks/{middle['id']}", json={"commit_message": "Reworded"})
    server.post(f"/tasks/{low['id']}/land", method="squash")

    server.wait_landing(top, "landed")
    subjects = repo.git("log", "--no-merges", "--topo-order", "--format=%s").splitlines()
    assert subjects == ["Top", "Middle", "Low", "Theirs", "Start"]
    assert repo.git("log", "--merges", "--format=%s").splitlines() == ["Top", "Reworded"]
    assert repo.read("low") == "1\ntop\n"


def test_a_pushed_task_leaves_a_cancelled_one_without_its_work(server, repo, project):
    low = server.finish_task(project, "touch low")
    top = server.finish_task(project, "touch top", stacked_on=low["id"])
    repo.git("update-ref", f"refs/remotes/origin/{top['branch']}", top["end_commit"])
    server.post(f"/tasks/{low['id']}/cancel")
    server.post("/tasks", project=project, title="Later", stacked_on=low["id"])
    assert server.get("/tasks", project=project, startable=True) == []
    server.post(f"/tasks/{top['id']}/land")
    assert "was cancelled" in server.wait_landing(top, "waiting")["landing"]["reason"]

    assert server.cli("task", "update", top["id"], "--base-branch", "main").returncode == 0

    server.wait_landing(top, "landed")
    assert repo.files() == {"README.md", "top"}
    assert repo.git("rev-list", "--count", "main") == "2"
    assert repo.git("merge-base", top["end_commit"], top["branch"]) == top["end_commit"]


def test_an_update_that_conflicts_is_left_open_and_then_lands(server, repo, project):
    task = server.finish_task(project, "echo mine > README.md")
    assert not update(server, task)["changed"]
    repo.commit({"README.md": "theirs\n", "more": ""})

    assert update(server, task)["conflicts"] == ["README.md"]

    worktree = Repo(task["worktree"])
    worktree.write({"README.md": "both\n"})
    worktree.git("add", "README.md")
    assert changed(server, task) == ["README.md"]
    assert server.land(task)["state"] == "landed"
    assert repo.read("README.md") == "both\n"


def test_a_task_starts_from_origins_tip_or_says_why_not(server, repo, project):
    origin = repo.with_origin()
    origin.commit_aside("main", origin.tip(), {"theirs": ""})
    fresh = server.finish_task(project, "cp theirs mine", base_branch="origin/main")
    assert (fresh["base_commit"], changed(server, fresh)) == (origin.tip(), ["mine"])
    add = ("task", "add", "Work", "--body", "true", "--project", project, "--start", "--json")
    assert "main is 1 commit behind origin/main" in server.cli(*add).stderr

    server.call("PATCH", f"/projects/{project}/landing-policy", json={"destination": "origin"})
    origin.commit_aside("main", origin.tip(), {"newer": ""})
    assert server.finish_task(project, "true")["base_commit"] == (tip := origin.tip())
    origin.path.rename(origin.path.with_name("away"))
    offline = json.loads(server.cli(*add).stdout)
    assert (offline["base_commit"], "not be fetched" in offline["base_note"]) == (tip, True)


def test_work_directly_on_a_branch_of_origins_is_pushed_there(server, repo, project):
    origin = repo.with_origin()
    origin.commit_aside("parser", origin.tip(), {"parser": ""})
    server.call("PATCH", f"/projects/{project}/landing-policy", json={"method": "squash"})
    task = server.post("/tasks", project=project, title="Lex", body="cp parser lexer")
    assert server.cli("task", "start", task["id"], "--branch", "parser").returncode == 0

    assert server.land(server.wait_done(task))["state"] == "landed"

    subjects = origin.git("log", "--format=%s", "parser").splitlines()
    assert subjects == ["Lex", "Work on parser", "Start"]
    assert origin.files("main") == repo.files() == {"README.md"}
