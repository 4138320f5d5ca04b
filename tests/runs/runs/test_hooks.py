"""Hook calls through the real link script, with a stand-in for the CLI that would make them."""

import json
import subprocess
import sys

import pytest

from dalang.runs.runs.hooks import LARGEST_CALL
from tests.support.stand_in import install_stand_in
from tests.support.waiting import wait_for


@pytest.fixture
def task(new_server, repo):
    install_stand_in(new_server)
    server = new_server.start()
    task = server.start_task(server.add_project(repo), "Do it", agent="claude")
    wait_for(lambda: server.events(task, "run.launched"))
    return task


def fire(server, task, event, raw=None, **fields):
    link = [sys.executable, "-I", "-S", server.home.bin / "link.py", "hook"]
    body = raw or json.dumps({"hook_event_name": event, "session_id": "one", **fields}).encode()
    subprocess.run([*link, server.home.runs / task["run_id"]], input=body, check=True)


def run_tool(server, task, command):
    fire(server, task, "PreToolUse", tool_name="Bash", tool_input={"command": command})


def feed(server, task):
    return [event["data"]["text"] for event in server.events(task, "run.activity")]


def test_status_follows_the_hooks_and_a_reported_phase_finishes_at_the_turns_end(new_server, task):
    server = new_server

    def status():
        return server.task(task)["run"]["status"]

    assert status() == "starting"
    fire(server, task, "UserPromptSubmit", prompt="Do it")
    assert status() == "working"
    fire(server, task, "Stop", last_assistant_message="Which colour?")
    assert (status(), server.task(task)["run"]["last_message"]) == ("idle", "Which colour?")
    fire(server, task, "UserPromptSubmit", prompt="Blue", session_id="two")
    token = (server.home.runs / task["run_id"] / "token").read_text()
    server.client(token).post("/api/run/phase", json={}).raise_for_status()
    assert (status(), server.task(task)["stage"]) == ("working", "executing")

    fire(server, task, "Stop", session_id="two")

    done = server.wait_done(task)
    assert (done["run"]["status"], done["run"]["conversation_id"]) == ("complete", "two")


def test_calls_made_while_the_server_is_away_replay_in_order_and_once(new_server, task):
    server = new_server.restart(DALANG_CRASH_AT="hook.stored")
    fire(server, task, "UserPromptSubmit", prompt="stored, but never confirmed")
    server.process.wait(30)
    for number in range(5):
        run_tool(server, task, f"step {number}")
    fire(server, task, "Stop", last_assistant_message="over")

    server.start()
    run_tool(server, task, "live")

    steps = [f"step {number}" for number in range(5)]
    wait_for(lambda: not any((server.home.runs / task["run_id"] / "spool").iterdir()))
    assert feed(server, task) == ["stored, but never confirmed", *steps, "over", "live"]


def test_malformed_calls_do_not_block_later_ones(new_server, task):
    for raw in (b"not json", b"[]", b"\xff", b"[" * 100_000, b'{"hook_event_name": 7}'):
        fire(new_server, task, None, raw)
    fire(new_server, task, "UserPromptSubmit", prompt="x" * LARGEST_CALL)
    fire(new_server, task, "UserPromptSubmit", prompt="half \ud83d a character")
    assert feed(new_server, task) == ["half ? a character"]
    (told,) = new_server.get("/notifications")
    assert (told["run_id"], told["title"]) == (
        task["run_id"],
        "claude sent a hook call of over 32 MiB",
    )
