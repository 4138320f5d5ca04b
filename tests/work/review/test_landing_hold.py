"""What lands by itself waits for its review."""

import json

import pytest

from tests.support.repos import Repo
from tests.support.stand_in import TAKING_MESSAGES, StandIn, install_stand_in
from tests.support.waiting import wait_for

FAULT = {"path": "app", "line": 1, "severity": "major", "text": "It is wrong."}


@pytest.fixture
def server(new_server):
    install_stand_in(new_server, TAKING_MESSAGES)
    return new_server.start()


@pytest.fixture
def reply(tmp_path):
    return tmp_path / "reply"


@pytest.fixture
def agent(server, repo, reply):
    """Its task is finished and is to land, and the reviewer has yet to give its `reply`."""
    reviewer = f"cat >/dev/null; until test -s {reply}; do sleep .1; done; cat {reply}"
    server.configure(agents={"critic": {"command": ["sh", "-c", reviewer]}})
    project = server.add_project(repo, verify="true")
    assert server.cli("review", "on", "--project", project, "--agent", "critic").returncode == 0
    task = server.start_task(project, "Do it", agent="claude", land_when_done=True)
    agent = StandIn(server, project, task=task)
    Repo(server.task(task)["worktree"]).write({"app": "wrong\n"})
    token = (agent.folder / "token").read_text()
    server.client(token).post("/api/run/phase", json={}).raise_for_status()
    agent.fire("Stop")
    wait_for_reason(agent, "waits for its review")
    return agent


def wait_for_reason(agent, words):
    wait_for(lambda: words in str(agent.server.task(agent.task)["landing"]), words)


def test_findings_hold_it_until_the_agent_has_dealt_with_them(server, repo, agent, reply):
    reply.write_text(json.dumps({"summary": "No.", "findings": [FAULT]}))
    wait_for_reason(agent, "unsent comments")
    assert [call["need"] for call in server.get("/inbox")] == ["refused"]

    server.post(f"/tasks/{agent.task['id']}/comments/send")
    wait_for_reason(agent, "dealing with")
    wait_for(
        lambda: server.get(f"/runs/{agent.task['run_id']}/messages")[0]["state"] == "delivered"
    )
    Repo(server.task(agent.task)["worktree"]).write({"app": "right\n"})
    agent.fire("Stop")

    server.wait_landing(agent.task, "landed")
    assert repo.git("show", "main:app") == "right"


def test_a_review_with_no_findings_lets_it_land(server, agent, reply):
    reply.write_text(json.dumps({"summary": "Good.", "findings": []}))

    server.wait_landing(agent.task, "landed")


def test_a_person_may_land_it_after_a_review_that_failed(server, agent, reply):
    reply.write_text("Looks fine")
    wait_for_reason(agent, "review failed")

    server.post(f"/tasks/{agent.task['id']}/land")

    server.wait_landing(agent.task, "landed")
