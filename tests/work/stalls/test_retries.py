from datetime import datetime

import pytest

from dalang.agents.claude.adapter import ClaudeAdapter
from dalang.agents.codex.failures import failure_of
from dalang.work.stalls.retries import GO_ON, OUTAGE
from tests.support.waiting import wait_for


def waits_because(server, words):
    def reasons():
        return [row["reason"] for row in server.get("/autopilot/queue")]

    return wait_for(lambda: any(words in reason for reason in reasons()), reasons)


def fill_backlog(server, project, tasks, places):
    new = {"project": project, "title": "Do it", "agent": "claude"}
    added = [server.post("/tasks", **new) for _ in range(tasks)]
    server.call("PUT", f"/projects/{project}/autopilot", json={"enabled": True, "max_runs": places})
    return added


def once_started(server, task):
    return server.wait_task(task, lambda task: task["run_id"])


def test_the_waits_double_and_end_in_the_inbox(server, agent):
    server.configure(stalls={"first_retry_seconds": 0.1, "max_retries": 2})
    for _ in range(2):
        agent.fail("server_error")
        assert agent.next_prompt() == GO_ON
    agent.fail("server_error", "API Error: 529")

    assert "failed 3 times in a row: API Error: 529" in agent.question()["text"]
    waits = [
        datetime.fromisoformat(event["data"]["until"]) - datetime.fromisoformat(event["time"])
        for event in server.events(agent.task, "run.wait_began")
    ]
    assert [wait.total_seconds() for wait in waits] == [0.1, 0.2]


def test_a_retry_outlives_the_server(server, agent):
    server.configure(stalls={"first_retry_seconds": 2})
    agent.report()
    agent.fail("server_error")
    wait_for(lambda: server.events(agent.task, "run.wait_began"))

    server.restart()

    assert (agent.next_prompt(), server.task(agent.task)["stage"]) == (GO_ON, "executing")


def test_a_refused_request_is_not_retried(agent):
    agent.fail("model_not_found", "There is no such model")

    assert ("no such model" in agent.question()["text"], agent.states()) == (True, [])


def test_a_refused_login_holds_the_backlog_and_one_answer_serves_all(server, project, start):
    first, second = start(), start()
    for agent in (first, second):
        agent.fail("authentication_failed")
    assert first.unread() == ["Login needed: A task"]
    assert "claude auth login" in first.question()["text"]
    [later] = fill_backlog(server, project, tasks=1, places=5)
    assert waits_because(server, "The login of claude was refused")

    first.answer(first.question(), "Try again")

    assert (first.next_prompt(), second.next_prompt()) == (GO_ON, GO_ON)
    once_started(server, later)


def test_an_outage_frees_places_but_does_not_use_up_the_backlog(server, project, start):
    server.configure(stalls={"first_retry_seconds": 600})
    for task in fill_backlog(server, project, tasks=OUTAGE + 1, places=1)[:OUTAGE]:
        (agent := start(once_started(server, task))).fail("server_error")

    agent.until(lambda: "Retry 1 of 10 is at " in agent.run()["detail"])
    assert waits_because(server, f"failing for {OUTAGE} runs of claude")


def test_a_retry_under_autopilot_waits_for_a_place_and_goes_first(server, project, start):
    server.configure(stalls={"first_retry_seconds": 0.1})
    first, second, third = fill_backlog(server, project, tasks=3, places=1)
    failing = start(once_started(server, first))
    other = start(server.post(f"/tasks/{second['id']}/start"))
    failing.fail("server_error")
    failing.until(lambda: "places are taken" in failing.run()["detail"])

    other.stop("Which colour?")

    assert (failing.next_prompt(), server.task(third)["stage"]) == (GO_ON, "backlog")


def test_a_finished_run_that_a_person_started_holds_no_place(server, project, agent):
    [waiting] = fill_backlog(server, project, tasks=1, places=1)
    assert waits_because(server, "places are taken")

    agent.report()
    agent.stop()

    once_started(server, waiting)
    assert agent.run()["status"] == "complete"


@pytest.mark.parametrize(
    ("error", "said", "failure"),
    [
        ("server_error", "API Error: Connection dropped (ECONNRESET).", "passing"),
        ("rate_limit", "Server is temporarily limiting requests (not your usage limit)", "passing"),
        ("rate_limit", "You've hit your limit", "limit"),
        ("authentication_failed", "Please run /login · API Error: 401", "login"),
        ("unknown", "API Error: 400 Bad request", "lasting"),
    ],
)
def test_claude_codes_errors(error, said, failure):
    call = {"hook_event_name": "StopFailure", "error": error, "last_assistant_message": said}
    assert ClaudeAdapter("claude", (), {}).hooks.read(call).signal.failure == failure


@pytest.mark.parametrize(
    ("info", "message", "failure"),
    [
        ({"http_connection_failed": {"http_status_code": 529}}, "", "passing"),
        ({"response_too_many_failed_attempts": {"http_status_code": 429}}, "", "passing"),
        ("other", "stream disconnected before completion", "passing"),
        ({"http_connection_failed": {"http_status_code": 401}}, "", "login"),
        ("other", '{"error": {"type": "invalid_request_error"}}', "lasting"),
    ],
)
def test_codexs_errors(info, message, failure):
    assert failure_of(info, message) == failure
