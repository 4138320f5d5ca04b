"""A night with nobody there: a backlog of 30 tasks, the real CLIs, and all that goes wrong."""

import csv
import io
import json
import threading
from datetime import datetime, timedelta

import pytest

from dalang.automation.summary import morning
from dalang.work.usage.limits import GO_ON
from tests.support.agent_steps import PHASE_DONE, reply_with
from tests.support.in_process import app_at
from tests.support.lead import RealLead, switch_on, verdict
from tests.support.real_agents import JOURNEY_QUESTION, JOURNEY_TASK, RealAgent
from tests.support.scripted_model import ScriptedModel, UsageLimit
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

CAP = 4
#: Five waves of six. Each task needs the one above it, and every other one its neighbour too.
NEEDS = {n: [each for each in (n - 6, n - 7)[: 1 + n % 2] if each > 0] for n in range(1, 31)}
ASKS_ON_CODEX, MEETS_LIMIT, ASKS_IN_SHELL, FAILS = 1, 2, 10, 22
STRANDED = {28, 29}


def backlog():
    rows = []
    for number, needs in NEEDS.items():
        # It fails unless the work that it needs is in its worktree.
        steps = [*(f"test -e part-{each}" for each in needs), f"touch part-{number}"]
        title, agent = f"Part {number}", "script"
        if number == ASKS_ON_CODEX:
            title, agent, steps = JOURNEY_TASK, "codex", []
        elif number == MEETS_LIMIT:
            title, agent, steps = "Oil the hinge", "claude", []
        elif number == ASKS_IN_SHELL:
            steps.append("dalang ask 'Which wood?' --choice Oak --choice Teak > wood.txt")
        elif number == FAILS:
            steps.append("exit 3")
        rows.append([number, title, agent, " && ".join(steps), ";".join(map(str, needs))])
    csv.writer(text := io.StringIO()).writerows([["id", "title", "agent", "body", "after"], *rows])
    return text.getvalue()


@pytest.mark.long
async def test_all_that_can_land_lands_and_the_summary_says_the_rest(own_server, repo, tmp_path):
    server, limit, restarted = own_server, UsageLimit(4), threading.Event()
    with ScriptedModel() as workers, ScriptedModel() as judge:
        workers.when("My answer: Blue", {"shell": "touch part-1"}, PHASE_DONE, {"say": "Painted."})
        RealAgent("codex", server, workers, tmp_path / "codex").script_journey()
        RealAgent("claude", server, workers, tmp_path / "claude").subscribe()
        workers.when(GO_ON[:30], {"shell": "touch part-2"}, PHASE_DONE, {"say": "Oiled."})
        workers.when("Oil the hinge", {"limit": limit})
        RealLead("claude", server, judge, tmp_path / "lead").when_asked(JOURNEY_QUESTION, "Blue")
        slowly = reply_with("claude", verdict("Teak")) | {"until": restarted}
        judge.when("## Question\n\n.*Which wood", slowly)
        server.configure(summary={"at": f"{datetime.now().astimezone() + timedelta(hours=12):%R}"})
        project = server.add_project(repo, verify="test ! -e part-22")
        rows = server.post(f"/projects/{project}/import", content=backlog())["rows"]
        ids = {number: row["task_id"] for number, row in zip(NEEDS, rows, strict=True)}
        switch_on(server, project)
        server.cli("autopilot", "on", "--project", project, "--max", CAP, "--land")

        def summary():
            return server.get("/summary")

        wait_for(lambda: judge.saw("Which wood?"), summary, timeout=120)
        server.restart()  # a kill -9, while the lead thinks and other tasks run and land
        restarted.set()
        wait_for(lambda: summary()["landed_count"] == 27, summary, timeout=120)
        wait_for(lambda: summary()["needs_you"] and not summary()["working"], summary)

    landed = set(NEEDS) - {FAILS, *STRANDED}
    parts = {name for name in repo.files() if name.startswith("part-")}
    assert parts == {f"part-{number}" for number in landed}
    assert (repo.read("wood.txt"), len(limit.refusals)) == ("Teak\n", 1)

    live, most, launched, merged = set(), 0, [], []
    for event in all_events(server):
        number = next((n for n, task_id in ids.items() if task_id == event["task_id"]), None)
        if event["type"] == "run.launch_requested":
            assert set(NEEDS[number]) <= set(merged), f"{number} started too early"
            launched.append(number)
            live.add(number)
            most = max(most, len(live))
        elif event["type"] == "run.status_changed":
            is_at_work = event["data"]["status"] in ("starting", "working")
            live = live | {number} if is_at_work else live - {number}
        elif event["type"] == "landing.changed" and event["data"]["state"] == "landed":
            merged.append(number)
    assert (most, sorted(launched), sorted(merged)) == (
        CAP,
        sorted(landed | {FAILS}),
        sorted(landed),
    )

    told = json.loads(server.cli("autopilot", "summary", "--json").stdout)
    assert {each["task_id"] for each in told["landed"]} == {ids[number] for number in landed}
    calls = [(call["need"], call["task_id"], call["holds_up"]) for call in told["needs_you"]]
    assert (calls, told["decisions"], told["backlog"]) == ([("failed", ids[FAILS], 2)], 2, 2)
    assert told["cost"]["tokens"] >= sum(workers.tokens) > 0
    server.stop()
    async with app_at(server.home, days_later=1).running(reconcile=False) as app:
        await app.db.write(morning.send)
        await app.db.write(morning.send)
    [sent] = [each for each in server.start().get("/notifications") if "27 tasks" in each["title"]]
    assert sent["title"].startswith("27 tasks landed for an estimated")
    assert sent["title"].endswith("1 thing needs you.")
    assert sent["body"].startswith("Part 22: ")


def all_events(server):
    after = 0
    while page := server.get("/events", after=after):
        yield from page
        after = page[-1]["id"]
