"""The everyday tests of a real ACP agent, on the two that are larger and slower, and more."""

import json
import threading

import pytest

from tests.agents.test_acp_clis import *  # noqa: F403
from tests.support.acp_clis import acp_cli_of
from tests.support.agent_steps import PHASE_DONE
from tests.support.real_agents import RealAgent
from tests.support.scripted_model import ScriptedModel


@pytest.fixture(params=["opencode", "copilot"])
def cli(request, own_server, tmp_path):
    yield from acp_cli_of(request.param, own_server, tmp_path)


def test_it_works_in_the_full_sandbox(cli, own_server, repo):
    own_server.configure(sandbox={"enabled": True})
    cli.model.when("Paint", {"shell": "echo $HOME > home.txt"}, PHASE_DONE)
    done = own_server.wait_done(cli.start(own_server.add_project(repo), "Paint it.").task)

    assert done["run"]["sandboxed"]
    assert "home.txt" in repo.files(done["branch"])


@pytest.fixture
def opencode(own_server, tmp_path):
    yield from acp_cli_of("opencode", own_server, tmp_path)


def test_an_answer_arrives_after_the_agent_has_stopped_waiting_for_it(opencode, own_server, repo):
    settings = json.loads(opencode.settings.read_text()) | {"experimental": {"mcp_timeout": 3000}}
    opencode.settings.write_text(json.dumps(settings))
    goes_on = threading.Event()
    ask = {"tool": "mcp__dalang__ask", "input": {"text": "Which colour?"}}
    opencode.model.when("Paint", ask, {"until": goes_on})
    talk = opencode.start(own_server.add_project(repo), "Paint it.")
    talk.until(lambda: opencode.model.heard("tool"))

    talk.answer(talk.question(), "Ultramarine")
    talk.until(talk.states)
    goes_on.set()
    talk.until(lambda: opencode.model.saw("Ultramarine"))


def test_opencode_gets_no_subagents_whose_requests_it_would_not_pass_on(opencode, own_server, repo):
    talk = opencode.start(own_server.add_project(repo), "Say hello.")
    offered = talk.until(lambda: opencode.model.requests)[0].tools
    assert ("bash" in offered, "task" in offered) == (True, False)


@pytest.fixture(params=["gemini", "copilot"])
def delegating(request, own_server, tmp_path):
    yield from acp_cli_of(request.param, own_server, tmp_path)


def test_a_subagents_request_reaches_the_inbox(delegating, own_server, repo):
    tool, fields = {
        "gemini": ("invoke_agent", {"agent_name": "generalist"}),
        "copilot": ("task", {"agent_type": "general-purpose", "name": "job", "description": "Job"}),
    }[delegating.name]
    delegating.model.when("Touch it", {"shell": "touch made"})
    delegating.model.when("Delegate", {"tool": tool, "input": fields | {"prompt": "Touch it"}})
    talk = delegating.start(own_server.add_project(repo), "Delegate.", permission_mode="edits")

    while "touch made" not in (question := talk.question())["text"]:
        talk.answer(question, "allow")


def test_work_is_handed_to_claude_code_and_back(opencode, own_server, repo, tmp_path):
    with ScriptedModel() as claudes:
        RealAgent("claude", own_server, claudes, tmp_path / "claude")
        opencode.model.when("taking over", PHASE_DONE)
        opencode.model.when("Paint", {"shell": "echo half > a.txt"}, {"say": "OPENCODE WAS HERE"})
        claudes.when("taking over", {"shell": "echo > b.txt"}, {"say": "CLAUDE WAS HERE"})
        talk = opencode.start(own_server.add_project(repo), "Paint it.", agent="opencode")
        for last, following in (("OPENCODE", "claude"), ("CLAUDE", "opencode")):
            talk.until(lambda last=last: talk.run()["last_message"] == f"{last} WAS HERE")
            own_server.post(f"{talk.path}/resume", agent=following)
        done = own_server.wait_done(talk.task)

    assert repo.files(done["branch"]) == {"README.md", "a.txt", "b.txt"}


def test_it_competes_with_another_kind(opencode, own_server, repo):
    opencode.model.when("seq 3", {"shell": "seq 3 > n.txt"}, PHASE_DONE)
    project = own_server.add_project(repo, verify="test -e n.txt")
    task = own_server.post("/tasks", project=project, title="Count", body="seq 3 > n.txt")
    path = f"/tasks/{task['id']}/attempts"
    own_server.post(path, attempts=[{"agent": "opencode"}, {"agent": "script"}])
    for attempt in own_server.get(path)["attempts"]:
        assert "n.txt" in repo.files(own_server.wait_done(attempt["task"])["branch"])
