"""What reaches a real CLI's model, and what other users of the machine can see of it."""

import json
from contextlib import suppress

import psutil
import pytest

from tests.support.agent_homes import REAL_CLIS
from tests.support.real_agents import RealAgent
from tests.support.scripted_model import ScriptedModel, UsageLimit
from tests.support.talk import Talk

pytestmark = pytest.mark.slow


@pytest.fixture
def agent(request, own_server, tmp_path):
    with ScriptedModel() as model:
        yield RealAgent(request.param, own_server, model, tmp_path / "agent-home")


def arguments(server):
    found = []
    for process in server.processes():
        with suppress(psutil.Error):
            found += process.cmdline()
    return "\n".join(found)


@pytest.mark.parametrize("agent", REAL_CLIS, indirect=True)
def test_neither_the_task_nor_a_subagent_is_in_any_argument(agent, own_server, repo):
    own_server.post("/subagents", name="gardener", description="MARIGOLD", prompt="PERIWINKLE")
    body = "".join(f"\tLine {number} on the TULIP, é $x.\n" for number in range(2500)) + "@end"
    talk = Talk(own_server, own_server.start_task(own_server.add_project(repo), body))

    talk.until(lambda: agent.model.requests)

    first = agent.model.requests[0]
    assert "".join(first.texts("user")).count(body) == 1
    assert first.contains("MARIGOLD")
    seen = arguments(own_server)
    assert agent.kind in seen
    assert not [word for word in ("TULIP", "MARIGOLD", "PERIWINKLE") if word in seen]


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_a_first_prompt_is_typed_once_though_the_server_dies_over_it(agent, own_server, repo):
    project = own_server.restart(DALANG_CRASH_AT="prompt.pasted").add_project(repo)
    talk = Talk(own_server, own_server.start_task(project, "Water the TULIP"))
    own_server.process.wait(45)

    own_server.start()

    talk.until(lambda: agent.model.requests)
    assert "".join(agent.model.requests[0].texts("user")).count("TULIP") == 1


@pytest.mark.parametrize("agent", ["claude"], indirect=True)
def test_the_menu_of_a_usage_limit_keeps_no_message_out(agent, own_server, repo):
    agent.subscribe()
    (folder := agent.home.folder / ".claude").mkdir()
    (folder / "settings.json").write_text(json.dumps({"autoContinueAtUsageLimit": False}))
    agent.model.when("Dig the bed", {"limit": UsageLimit(3600)})
    talk = agent.start(own_server.add_project(repo), "Dig the bed")
    talk.wait_screen("Stop and wait for limit to reset")
    message = talk.send("Go on.")

    assert own_server.cli("usage", "release", "claude").returncode == 0

    talk.wait_message(message, "delivered")
