import json

import pytest

from tests.support.agent_steps import PHASE_DONE
from tests.support.real_agents import RealAgent
from tests.support.repos import Repo
from tests.support.scripted_model import ScriptedModel
from tests.support.waiting import wait_for


def add(server, project, body, *after, **fields):
    ids = [task["id"] for task in after]
    return server.post("/tasks", project=project, title="A task", body=body, after=ids, **fields)


def switch_on(server, project, **options):
    return server.call("PUT", f"/projects/{project}/autopilot", json={"enabled": True, **options})


def waits_because(server, task, words):
    def reason():
        return next(
            row["reason"] for row in server.get("/autopilot/queue") if row["id"] == task["id"]
        )

    return wait_for(lambda: words in reason(), reason)


def test_a_backlog_lands_in_order_within_the_cap_through_a_kill(own_server, repo):
    server, project = own_server, own_server.add_project(repo, verify="test ! -e red")
    old = server.finish_task(project, "touch old")
    root = add(server, project, "touch root")
    left, right = (add(server, project, f"test -e root && touch {name}", root) for name in "lr")
    join = add(server, project, "test -e l && test -e r && touch join", left, right)
    red, broken = add(server, project, "touch red"), add(server, project, "false")
    after_red, after_broken = (add(server, project, "true", task) for task in (red, broken))
    urgent = add(server, project, "touch urgent", priority="urgent")
    cursor = server.get("/status")["last_event_id"]

    on = server.cli("autopilot", "on", "--project", project, "--max", "2", "--land", "--json")
    assert json.loads(on.stdout)["active"]
    server.wait_landing(root, "landed")
    server.restart()

    for task in (left, right, join):
        server.wait_landing(task, "landed")
    server.wait_landing(red, "failed")
    server.wait_status(broken, "failed")
    assert repo.files() == {"README.md", "root", "l", "r", "join", "urgent"}
    assert server.task(old)["landing"] is None
    assert waits_because(server, after_red, "not on main yet")
    assert waits_because(server, after_broken, "is not done")
    events, live, started = server.get("/events", after=cursor), 0, []
    for event in events:
        live += {"run.launch_requested": 1, "run.ended": -1}.get(event["type"], 0)
        started += [event["task_id"]] if event["type"] == "run.launch_requested" else []
        assert live <= 2
    assert (started[0], len(started), len(set(started))) == (urgent["id"], 7, 7)


def test_every_waiting_task_says_why(own_server, repo):
    server, project = own_server, own_server.add_project(repo)

    def change(key, value):
        server.call("PUT", f"/settings/{key}", json={"value": value})

    server.configure(agents={"gone": {"command": ["no-such-agent"]}})
    missing = add(server, project, "true", agent="gone")
    token = server.post("/tokens", name="filer", capabilities=["tasks:write"])["token"]
    filed = server.client(token).post("/api/tasks", json={"project": project, "title": "x"}).json()
    switch_on(server, project, land=True)
    assert waits_because(server, missing, "no-such-agent")
    calls = {call["need"]: call["detail"] for call in server.get("/summary")["needs_you"]}
    assert (set(calls), "no-such-agent" in calls["blocked"]) == ({"blocked", "unapproved"}, True)
    assert waits_because(server, filed, "dalang task approve")

    untested = server.wait_landing(add(server, project, "touch a"))["landing"]
    assert (untested["state"], "no verify command" in untested["reason"]) == ("failed", True)

    server.wait_status(add(server, project, "sleep 600"), "working")
    brakes = {
        "autopilot.enabled": (False, True),
        "runs.max_automatic": (1, None),
        "autopilot.min_free_memory_mib": (10_000_000, None),
        "autopilot.max_unlanded": (1, None),
    }
    for key, (on, _) in brakes.items():
        change(key, on)
    held = add(server, project, "true")
    change("autopilot.max_per_agent", 1)
    assert waits_because(server, held, "autopilot.max_per_agent")
    change("autopilot.max_per_agent", None)
    for key, (_, off) in brakes.items():
        assert waits_because(server, held, key)
        change(key, off)
    server.wait_done(held)
    assert server.task(filed)["stage"] == "backlog"
    server.post(f"/tasks/{filed['id']}/approval")
    server.wait_task(filed, lambda task: task["run_id"])


@pytest.mark.slow
def test_a_complete_agent_is_parked_to_free_its_place_and_a_message_wakes_it(
    own_server, repo, tmp_path
):
    server, project = own_server, own_server.add_project(repo)
    with ScriptedModel() as model:
        RealAgent("claude", server, model, tmp_path / "claude")
        model.when("Sand the fence", PHASE_DONE, {"say": "Sanded."})
        first = add(server, project, "Sand the fence")
        second = add(server, project, "true", agent="script")

        switch_on(server, project, max_runs=1)

        server.wait_done(second)
        run = server.wait_status(first, "parked")["run"]
        server.post(f"/runs/{run['id']}/messages", text="One more coat")
        wait_for(lambda: model.saw("One more coat"))
        assert (
            server.wait_status(first, "parked")["run"]["conversation_id"] == run["conversation_id"]
        )


def test_after_all_are_switched_off_each_project_needs_switching_on_again(own_server, tmp_path):
    server = own_server
    one, two = (server.add_project(Repo.create(tmp_path / name)) for name in ("one", "two"))
    switch_on(server, one, max_runs=3)
    server.call("PUT", "/settings/autopilot.enabled", json={"value": False})

    switch_on(server, two)

    pilots = [(each["active"], each["max_runs"]) for each in server.get("/autopilot")]
    assert pilots == [(False, 3), (True, None)]
    switch_on(server, one)
    assert all(each["active"] for each in server.get("/autopilot"))
