"""Payloads, changing flow, phases and stages, and the plan gate, with a script as the agent."""

import json
from pathlib import Path

import pytest

from dalang.work.tasks.plan_files import boxes


def add(server, project, **fields):
    return server.post("/tasks", project=project, title="A task", **fields)


def stages(server, task):
    return [event["data"]["stage"] for event in server.events(task, "task.stage_changed")]


def test_a_body_fills_the_first_field_and_a_payload_must_fit(server, project):
    first = {flow["id"]: flow["fields"][0] for flow in server.get("/flows")}
    assert set(first) > {"quick", "feature", "bug", "audit", "goal", "help"}
    for flow, field in first.items():
        assert add(server, project, flow=flow, body="Words")["payload"] == {field: "Words"}
    bug = add(server, project, flow="bug", payload={"finding": "Boom", "severity": "Critical"})
    assert (bug["priority"], bug["body"]) == ("urgent", "Boom")
    assert add(server, project, flow="audit", payload={"priority": "low"})["priority"] == "low"
    new = {"project": project, "title": "T"}
    misfit = server.refusal("POST", "/tasks", **new, flow="feature", payload={"done_when": "x"})
    assert "Its fields are context, constraints" in misfit["message"]
    too_long = server.refusal("POST", "/tasks", **new, goal_condition="x" * 4001)
    assert "4,000" in too_long["message"]
    assert len(server.get("/tasks", project=project, flow="bug")) == 2
    assert len(server.get("/tasks", project=project, q="words")) == len(first)


def test_changing_flow_maps_fields_previews_the_loss_and_logs_the_old_payload(server, project):
    old = {"goal": "Make it fast", "done_when": "Under 1 s", "constraints": "No cache"}
    earlier = add(server, project)
    task = add(server, project, payload=old, priority="low", after=[earlier["id"]])
    path = f"/tasks/{task['id']}/flow"

    assert server.get(path, flow="bug")["dropped"] == {"done_when": "Under 1 s"}
    unasked = server.cli("task", "flow", task["id"], "bug")
    assert ("Drop that text?" in unasked.stderr, server.task(task)["flow"]) == (True, "quick")
    bug = json.loads(server.cli("task", "flow", task["id"], "bug", "--yes", "--json").stdout)
    assert bug["payload"] == {
        "finding": "Make it fast",
        "severity": "minor",
        "constraints": "No cache",
    }
    kept = ("id", "created_at", "author", "after")
    assert [bug[name] for name in kept] == [task[name] for name in kept]

    feature = server.post(path, flow="feature")
    assert feature["payload"] == {"context": "Make it fast", "constraints": "No cache"}
    assert feature["priority"] == "medium"
    logged = server.events(task, "task.flow_changed")[0]
    assert logged["data"] == {"before": "quick", "flow": "bug", "old_payload": old}
    assert logged["actor"] == "owner"


def test_phases_move_the_stage_on_and_only_a_person_moves_it_back(server, project):
    task = server.start_task(project, "sleep 600", flow="feature", method="no-such")
    assert (task["stage"], task["method"], task["goal_mode"]) == ("planning", "plain", False)
    server.wait_status(task, "working")
    agent = server.client((server.home.runs / task["run_id"] / "token").read_text())
    for key in "aabcd":  # the second is a retry
        reported = agent.post("/api/run/phase", json={"key": key}).json()
    assert [phase["state"] for phase in reported["phases"]] == ["done"] * 4 + ["pending"]
    assert stages(server, task) == ["planning", "executing"]

    path = f"/tasks/{task['id']}"
    assert server.refusal("POST", f"{path}/flow", flow="bug")["code"] == "phases_differ"
    assert server.refusal("POST", f"{path}/flow", flow="help", payload={})["status"] == 409
    assert server.post(f"{path}/flow", flow="help")["phases"] == reported["phases"]
    assert server.refusal("POST", f"{path}/start", method="matt")["code"] == "choice_is_fixed"

    assert "live run" in server.refusal("POST", f"{path}/stage", stage="backlog")["message"]
    back = server.post(f"{path}/stage", stage="planning")
    assert ({phase["state"] for phase in back["phases"]}, back["started_at"]) == (
        {"pending"},
        task["started_at"],
    )
    assert server.refusal("POST", f"{path}/stage", stage="executing")["status"] == 409


def test_an_open_box_holds_the_task_until_the_last_tick_alone_finishes_it(server, project, repo):
    repo.commit({"docs/plans/older.md": "- [ ] Another task's step\n"})
    plan = "docs/matt/plans/ours.md"  # the folder of the method between these two is missing
    script = f"mkdir -p {Path(plan).parent}; printf -- '- [x] One\\n- [ ] Two\\n' > {plan}"
    task = server.start_task(project, script, flow="bug")

    held = server.wait_task(task, lambda found: found["problem"])
    assert held["plan"] == {"files": [plan], "total": 2, "open": 1, "next": ["Two"]}
    assert (held["stage"], held["end_commit"]) == ("executing", None)

    Path(held["worktree"], plan).write_text("- [x] One\n- [x] Two\n")
    done = server.wait_done(task)
    assert (done["problem"], repo.show(done["end_commit"], plan)) == (None, "- [x] One\n- [x] Two")
    assert server.events(task, "task.plan_changed")[-1]["data"] == {"open": 0, "total": 2}


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("- [ ] a\r\n  * [X] b\n1. [ ] c\n- [ ]", [False, True, False, False]),
        ("Steps use (`- [ ]`) syntax.\n- [x](http://a.link)", []),
        ("````md\n```\n- [ ] an example\n```\n````\n- [x] real", [True]),
    ],
)
def test_only_real_boxes_count(markdown, expected):
    assert [ticked for ticked, _ in boxes(markdown)] == expected
