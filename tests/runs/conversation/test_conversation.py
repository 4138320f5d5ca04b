"""Storing, reading, searching and forgetting, with a stand-in whose transcript the test writes."""

import json
import subprocess
import sys
from datetime import timedelta

import pytest

from dalang.runs.conversation.api import expire_conversation
from dalang.runs.conversation.store import LONGEST_KEPT, LONGEST_LISTED
from tests.support.in_process import app_at
from tests.support.stand_in import StandIn, install_stand_in
from tests.support.talk import Talk
from tests.support.transcript import calls, returns, says
from tests.support.waiting import wait_for


@pytest.fixture
def agent(own_server, repo):
    install_stand_in(own_server)
    return StandIn(own_server, own_server.add_project(repo))


@pytest.fixture
def talk(agent):
    return Talk(agent.server, agent.task)


def texts(items):
    return [item["text"] for item in items]


def test_pages_and_changes_hold_each_item_once(agent, talk):
    agent.append(calls("one", command="make") + "".join(says(f"Step {n}") for n in range(1200)))
    latest = talk.conversation(limit=2)
    assert texts(latest) == ["Step 1198", "Step 1199"]
    assert texts(talk.conversation(limit=2, before=latest[0]["id"])) == ["Step 1196", "Step 1197"]

    half = says("Halfway")
    agent.append("not JSON\n" + returns("one", "Built.") + half[:40])
    [made] = talk.until(lambda: talk.conversation(since=latest[-1]["revision"]))
    assert (made["text"], made["status"], made["output"]) == ("make", "ok", "Built.")
    agent.append(half[40:])
    assert texts(talk.until(lambda: talk.conversation(since=made["revision"]))) == ["Halfway"]

    kept = agent.transcript.read_text().splitlines(keepends=True)[:3]
    agent.transcript.write_text("".join(kept) + says("Rewritten"))
    printed = json.loads(agent.server.cli("run", "conversation", talk.run_id, "--json").stdout)
    assert texts(printed) == ["make", *(f"Step {n}" for n in range(1200)), "Halfway", "Rewritten"]
    assert printed[0]["status"] == "ok"


def test_long_output_keeps_its_ends_and_is_listed_short(agent, talk):
    output = f"first\n{'x' * 2 * LONGEST_KEPT}\n\x1b[31mlast\x1b[0m"
    agent.append(calls("one", command="make") + returns("one", output))
    [listed] = talk.conversation()
    whole = agent.server.get(f"{talk.path}/conversation/{listed['id']}")
    for item, longest in ((listed, LONGEST_LISTED), (whole, LONGEST_KEPT)):
        assert item["output"].startswith("first")
        assert item["output"].endswith("\nlast")
        assert longest <= len(item["output"]) < longest + 100
    assert (listed["is_cut"], whole["is_cut"]) == (True, False)


def test_a_finished_task_shows_its_whole_last_words_and_its_activity_can_omit_them(agent, talk):
    server, path = agent.server, f"/tasks/{agent.task['id']}"
    words = f"{'So far, so good. ' * 200}Farewell."
    agent.append(says(words) + calls("one", command="make"))
    agent.fire("Stop", last_assistant_message=words)
    talk.until(lambda: talk.run()["last_message"])
    server.post(f"{path}/done", reason="Seen", confirm=True)
    server.wait_done(agent.task)
    assert "Farewell." in server.cli("task", "show", agent.task["id"]).stdout

    told = {"run.activity", "conversation.changed"}
    for wanted, left in ((True, told), (False, set())):
        assert told & {e["type"] for e in server.get(f"{path}/activity", talk=wanted)} == left


def test_a_to_do_list_is_a_plan(agent, talk):
    steps = [("Sand", "completed"), ("Paint", "in_progress"), ("Rest", "pending")]
    todos = [{"content": text, "status": status} for text, status in steps]
    agent.append(calls("one", "TodoWrite", todos=todos) + returns("one", "Noted."))
    [plan] = talk.conversation()
    assert (plan["kind"], plan["text"]) == ("plan", "- [x] Sand\n- [ ] **Paint**\n- [ ] Rest")


def test_following_prints_news_as_text_until_the_run_ends(agent, talk, tmp_path):
    command = [sys.executable, "-m", "dalang", "run", "conversation", talk.run_id, "--follow"]
    with (printed := tmp_path / "printed").open("w") as file:
        following = subprocess.Popen(command, env=agent.server.env, stdout=file)
    agent.append(says("[red]Hello\x1b[2J") + calls("one", command="make"))
    wait_for(lambda: "running Bash make" in printed.read_text())
    agent.server.post(f"{talk.path}/stop")
    assert following.wait(45) == 0
    assert "[red]Hello\ufffd[2J" in printed.read_text()
    assert "failed Bash make\n    It was cut off." in printed.read_text()


def test_a_task_is_found_by_what_was_said_only_by_those_who_may_read_that(agent, talk):
    server = agent.server
    agent.append(says("The Überholung of 数据库 is done.") + calls("one", command="make"))
    agent.append(returns("one", "segfault in parse_header"))
    wait_for(lambda: server.get("/tasks", q="segfault"))
    for words in ("überhol", "parse_header segfault", "数据", "is"):
        assert [task["id"] for task in server.get("/tasks", q=words)] == [agent.task["id"]]
    assert server.get("/tasks", q="segfault absent") == []

    token = server.post("/tokens", name="tasks", capabilities=["tasks:read"])
    with server.client(token["token"]) as client:
        assert client.get("/api/tasks", params={"q": "segfault"}).json() == []
        assert client.get(f"/api{talk.path}/conversation").status_code == 403


def test_a_task_is_found_by_a_file_that_it_changed(server, project):
    task = server.finish_task(project, "date > $(echo ecnef | rev).txt")
    assert [found["id"] for found in server.get("/tasks", project=project, q="fence.txt")] == [
        task["id"]
    ]


async def test_it_outlives_the_transcript_and_ends_with_the_retention_period(agent, talk):
    server = agent.server
    agent.append(says("Remember me."))
    server.post(f"{talk.path}/stop")
    assert "Remember me." in texts(talk.conversation())
    agent.transcript.unlink()
    assert "Remember me." in texts(talk.conversation())

    server.stop()
    async with (app := app_at(server.home)).running(reconcile=False):
        assert not await app.db.write(expire_conversation, app.clock() - timedelta(days=1))
        assert await app.db.write(expire_conversation, app.clock())
    server.start()
    assert (talk.conversation(), server.get("/tasks", q="remember")) == ([], [])
