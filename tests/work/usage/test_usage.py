"""Counting, budgets and brakes, with a stand-in for the CLI."""

import asyncio
import json
import time

import pytest

from dalang.runs.runs.events import OneShotFinished
from dalang.work.usage import budgets, costs
from dalang.work.usage.brakes import is_loop
from dalang.work.usage.limits import GO_ON
from tests.support.in_process import app_at
from tests.support.server import Server
from tests.support.stand_in import StandIn, install_stand_in, reply_line
from tests.support.waiting import wait_for

#: A million tokens in cost $1, and a million out $10.
PRICES = {"house": {"input": 1, "output": 10}}
MILLION = 1_000_000


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("usage"))
    install_stand_in(server)
    server.configure(usage={"prices": PRICES, "loop_repeats": 3}, checkpoints={"pause_timeout": 1})
    try:
        yield server.start()
    finally:
        server.close()


def total(agent):
    return agent.server.get("/usage", task=agent.task["id"])["total"]


def wait_total(agent, **fields):
    wait_for(lambda: fields.items() <= total(agent).items(), lambda: total(agent))


def messages(agent):
    return [m["text"] for m in agent.server.get(f"/runs/{agent.task['run_id']}/messages")]


def test_each_reply_counts_once_and_an_unknown_model_is_unpriced(server, project):
    agent = StandIn(server, project)
    first, last = (reply_line("a", "house", MILLION, out) for out in (1, MILLION))
    older = reply_line("old", "house", MILLION, 0, timestamp="2020-01-01T00:00:00Z")
    unknown = reply_line("b", "brand-new", 500, 0)
    agent.append(f'not json\n{{"usage": 1}}\n{older}{first}{last}{unknown[:40]}')
    wait_total(agent, tokens=2 * MILLION, usd=11)

    server.kill()
    agent.append(unknown[40:] + last)
    server.spawn(DALANG_CRASH_AT="usage.read")
    server.process.wait(30)
    server.start()

    wait_total(agent, tokens=2 * MILLION + 500, usd=11, unpriced_tokens=500)
    shown = server.cli("usage", "show", "--task", agent.task["id"])
    assert "$11.00 + unpriced" in shown.stdout
    assert "No price is known for brand-new" in shown.stderr
    by_model = server.get("/usage", project=project, by="model")["groups"]
    assert [(group["label"], group["usd"]) for group in by_model] == [
        ("house", 11),
        ("brand-new", None),
    ]
    days = server.get("/usage", project=project, days=3)["groups"]
    assert [day["usd"] for day in days] == [0, 0, 11]

    status = {"transcript_path": str(agent.transcript), "cost": {"total_cost_usd": 13}}
    (agent.folder / "claude-status.json").write_text(json.dumps(status))
    wait_total(agent, usd=13, unpriced_tokens=0)
    prices = PRICES | {"brand-new": {"input": 2000, "output": 0}}
    server.call("PUT", "/settings/usage.prices", json={"value": prices})
    wait_total(agent, usd=12)


@pytest.fixture
def agent(server, project):
    """It has spent $6 of the project's $5 a day, and is parked."""
    agent = StandIn(server, project)
    assert server.cli("budget", "set", "5", "--project", project, "--per", "day").returncode == 0
    agent.append(reply_line(agent.task["id"], "house", 6 * MILLION, 0))
    server.wait_status(agent.task, "parked")
    yield agent
    server.post(f"/tasks/{agent.task['id']}/cancel")


def test_a_spent_budget_pauses_the_run_for_today(server, project, agent):
    assert "budget of $5.00 for today is spent" in server.task(agent.task)["run"]["detail"]
    assert "checkpoint" in messages(agent)[0]
    assert server.refusal("POST", f"/tasks/{agent.task['id']}/start")["code"] == "budget_spent"

    async def tomorrow():
        async with app_at(server.home, days_later=1).running(reconcile=False) as app:
            return await app.db.read(budgets.exhausted, project)

    assert asyncio.run(tomorrow()) is None


def test_a_spent_budget_holds_autopilot_until_it_goes(server, project, agent):
    server.call("PUT", f"/projects/{project}/autopilot", json={"enabled": True})
    queued = server.post("/tasks", project=project, title="Next", body="true")
    assert "is spent" in server.get("/autopilot/queue", project=project)[0]["reason"]
    server.call("PUT", f"/tasks/{agent.task['id']}/budget", json={"usd": 6})
    server.call("DELETE", f"/projects/{project}/budget")
    server.wait_done(queued)
    assert server.task(agent.task)["run"]["status"] == "parked"  # by its own budget
    wait_for(lambda: "budget of $6.00" in server.task(agent.task)["obstacle"])
    assert "start" not in server.task(agent.task)["actions"]


def test_a_run_goes_on_when_its_budget_is_raised_unless_automation_is_paused(
    server, project, agent
):
    server.call("PUT", "/settings/automation.paused", json={"value": True})
    try:
        server.call("PUT", f"/projects/{project}/budget", json={"usd": 7, "period": "day"})
        wait_for(lambda: server.get("/usage/brakes")[0]["affordable"])
        [call], shown = server.get("/inbox", project=project), server.task(agent.task)
        assert "no longer spent. All automation is paused" in call["detail"]
        assert (shown["run"]["detail"], "start" in shown["actions"]) == (call["detail"], True)
    finally:
        server.call("PUT", "/settings/automation.paused", json={"value": None})
    server.wait_status(agent.task, "starting")
    assert server.get("/usage/brakes") == []


def test_a_model_with_no_price_spends_the_budget_at_the_cautious_one(server, project):
    agent = StandIn(server, project)
    server.call("PUT", f"/tasks/{agent.task['id']}/budget", json={"usd": 5})

    agent.append(reply_line(agent.task["id"], "nameless", MILLION, MILLION))

    server.wait_status(agent.task, "parked")
    [budget] = server.get("/budgets", task=agent.task["id"])
    assert (budget["spent"], total(agent)["usd"]) == (pytest.approx(15 + 75), None)
    assert "start" not in server.task(agent.task)["actions"]
    server.post(f"/tasks/{agent.task['id']}/cancel")


def test_a_budget_is_never_negative(server, project):
    assert server.refusal("PUT", f"/projects/{project}/budget", usd=-1)["status"] == 422


def test_attempts_share_the_budget_of_their_task(server, project):
    task = server.post("/tasks", project=project, title="Race")
    server.call("PUT", f"/tasks/{task['id']}/budget", json={"usd": 5})
    started = server.post(f"/tasks/{task['id']}/attempts", attempts=[{"agent": "claude"}] * 2)
    agents = [StandIn(server, project, task=each["task"]) for each in started["attempts"]]
    for agent in agents:
        agent.append(reply_line(agent.task["id"], "house", 3 * MILLION, 0))

    for agent in agents:
        assert f"--task {task['id']}" in server.wait_status(agent.task, "parked")["run"]["detail"]
    assert server.get("/usage", task=task["id"])["total"]["usd"] == 6
    server.post(f"/tasks/{task['id']}/cancel")


def test_a_stopped_task_is_not_offered_a_start_that_its_own_budget_refuses(server, project):
    agent = StandIn(server, project, "Spends")
    at = f"/tasks/{agent.task['id']}"
    agent.append(reply_line(agent.task["id"], "house", 3 * MILLION, 0))
    wait_for(lambda: server.get("/usage", task=agent.task["id"])["total"]["usd"] == 3)
    server.post(f"/runs/{server.task(agent.task)['run']['id']}/stop")
    server.wait_task(agent.task, lambda now: "start" in now["actions"])

    server.call("PUT", f"{at}/budget", json={"usd": 2})

    shown = server.task(agent.task)
    assert "start" not in shown["actions"]
    assert shown["obstacle"] == server.refusal("POST", f"{at}/start")["message"]


def test_a_looping_and_a_stalled_task_are_paused_and_reported(server, project):
    looping, stalled = StandIn(server, project, "Loops"), StandIn(server, project, "Stalls")
    for command in ["make", "make test"] * 3:
        looping.fire("PreToolUse", tool_name="Bash", tool_input={"command": command})
    assert "same calls 3 times" in server.wait_status(looping.task, "parked")["run"]["detail"]

    server.call("PUT", "/settings/usage.stall_minutes", json={"value": 0.01})
    try:
        assert "did nothing" in server.wait_status(stalled.task, "parked")["run"]["detail"]
    finally:
        server.call("PUT", "/settings/usage.stall_minutes", json={"value": None})
    assert [brake["kind"] for brake in server.get("/usage/brakes")] == ["loop", "stall"]
    assert {"Paused: Loops", "Paused: Stalls"} <= {n["title"] for n in server.get("/notifications")}


@pytest.mark.parametrize(
    ("calls", "looping"),
    [("xaaa", True), ("ababab", True), ("abcabcabc", True), ("aa", False), ("atbtct", False)],
)
def test_only_the_same_calls_over_and_over_are_a_loop(calls, looping):
    assert is_loop(calls, 3) is looping


def test_an_agent_that_resumes_itself_after_a_limit_is_not_resumed_again(server, project):
    itself, waiting = StandIn(server, project), StandIn(server, project)
    refusal = {
        "status": "rejected",
        "resetsAt": int(time.time()) + 3600,
        "rateLimitType": "five_hour",
    }
    for agent in (itself, waiting):
        agent.fire("StopFailure", error="rate_limit")
        agent.append(reply_line("no", "<synthetic>", 0, 0, quotaLimits=refusal))
    wait_for(lambda: server.get("/usage/limits")[0]["windows"])
    assert "100% of 5 h" in server.cli("usage", "limits").stdout
    server.call("PUT", f"/projects/{project}/autopilot", json={"enabled": True})
    queued = server.post("/tasks", project=project, title="Next", agent="claude")
    assert "usage limit" in server.get("/autopilot/queue", project=project)[0]["reason"]

    itself.fire("UserPromptSubmit", prompt="Continue")
    server.post("/usage/limits/claude/release")

    assert (messages(itself), messages(waiting)) == ([], [GO_ON])
    server.wait_status(queued, "starting")
    assert server.refusal("POST", "/usage/limits/claude/release")["code"] == "not_limited"


def test_a_one_shot_counts_for_its_task_at_the_listed_price(new_server):
    tokens = {"input_tokens": MILLION // 10, "cache_read_tokens": 0, "cache_write_tokens": 0}
    shot = {"purpose": "lead", "agent": "claude", "agent_kind": "claude", "ok": True, **tokens}

    async def count():
        async with app_at(new_server.home).running() as app:
            began = app.clock()
            for model, usd in (("claude-sonnet-4-6", None), ("brand-new", 2.0)):
                event = OneShotFinished(
                    task_id="t", model=model, output_tokens=0, cost_usd=usd, **shot
                )
                await app.db.write(lambda uow, event=event: uow.record(event))

            async def priced():
                cost = await app.db.read(costs.cost_of_task, "t")
                return None if cost.unpriced_tokens else cost

            cost = await asyncio.wait_for(app.events.until(priced, lambda event: True), 30)
            assert await app.db.read(costs.cost_of_period, began) == cost
            return cost

    assert asyncio.run(count()).usd == pytest.approx(2.3)
