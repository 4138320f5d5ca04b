import json

import pytest

from tests.support.agent_steps import PHASE_DONE
from tests.support.repos import Repo


def follow_up(server, task, script):
    """The test's agent runs its prompt from the second line on."""
    server.post(f"/runs/{task['id']}/messages", text=f"More\n{script}")
    return server.wait_done(task)


@pytest.mark.parametrize(("method", "at_once"), [("merge", True), ("squash", False)])
def test_a_landed_task_goes_on_from_the_tip_and_lands_again(server, project, repo, method, at_once):
    task = server.finish_task(project, "echo one >> coats.txt")
    server.post(f"/tasks/{task['id']}/land", method=method, delete_branch=True)
    server.wait_landing(task, "landed")
    if not at_once:
        server.wait_task(task, lambda found: found["worktree"] is None)
    tip = repo.commit({"coats.txt": "one\nprimer\n"})

    unchanged = follow_up(server, task, "true")
    assert (unchanged["outcome"], unchanged["base_commit"]) == ("landed", tip)
    ready = follow_up(server, task, "echo two >> coats.txt")
    assert (ready["outcome"], ready["run"]["cause"]) == ("ready", "follow_up")
    assert repo.git("log", "-1", "--format=%s", ready["end_commit"]) == "Update coats.txt"
    [change] = server.get(f"/tasks/{task['id']}/diff")["files"]
    assert (change["additions"], change["deletions"]) == (1, 0)
    repo.commit({"later.txt": "three\n"})
    follow_up(server, task, "cat later.txt >> coats.txt")
    assert server.land(task)["state"] == "landed"
    assert repo.read("coats.txt") == "one\nprimer\ntwo\nthree\n"
    assert {m["state"] for m in server.get(f"/runs/{task['id']}/messages")} == {"sent"}


def test_a_cancelled_task_keeps_its_work_and_never_gets_its_first_prompt_again(
    server, project, repo
):
    task = server.start_task(project, "echo one >> coats.txt; exit 1")
    server.wait_status(task, "failed")
    server.post(f"/tasks/{task['id']}/cancel")
    repo.commit({"later.txt": "later\n"})
    server.post(f"/runs/{task['id']}/messages", text="More\ncat later.txt >> coats.txt; test -e ok")
    failed = server.wait_status(task, "failed")
    assert failed["outcome"] == "in_progress"
    Repo(failed["worktree"]).write({"ok": ""})
    server.post(f"/runs/{task['id']}/resume")
    assert repo.show(server.wait_done(task)["end_commit"], "coats.txt") == "one\nlater\nlater"


def test_a_run_is_named_by_its_task_only_while_that_is_clear(server, project):
    task = server.finish_task(project, "true")
    assert server.get(f"/runs/{task['id'][:7].upper()}")["id"] == task["run_id"]
    waiting = server.post("/tasks", project=project, title="Later")
    assert server.refusal("GET", f"/runs/{waiting['id']}")["code"] == "run_not_found"
    server.call("DELETE", f"/tasks/{task['id']}")
    refused = server.refusal("POST", f"/runs/{task['id']}/messages", text="More")
    assert "task restore" in refused["message"]


@pytest.mark.slow
def test_an_agent_follows_up_in_the_same_conversation(real_agent, repo):
    server, model = real_agent.server, real_agent.model
    model.when("second coat", {"shell": "echo two >> gate.txt"}, {"say": "Again."})
    model.when("Paint the gate", {"shell": "echo one >> gate.txt"}, PHASE_DONE, {"say": "Once."})
    talk = real_agent.start(server.add_project(repo), "Paint the gate")
    server.wait_done(talk.task)
    commit = server.land(talk.task)["commit"]

    talk.wait_message(talk.send("Give it a second coat"), "delivered")
    assert server.wait_done(talk.task)["run"]["continuity"] == "conversation"
    assert f"landed on main, as {commit[:12]}" in json.dumps(server.get(f"{talk.path}/prompt"))
    assert server.land(talk.task)["state"] == "landed"
    assert repo.read("gate.txt") == "one\ntwo\n"
