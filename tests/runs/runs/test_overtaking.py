"""An agent's hook arrives between two steps of the server, which the test takes by hand."""

import pytest

from dalang.agents.terminal.keyboard import Keyboard
from dalang.agents.terminal.screen import InputBox
from dalang.agents.terminal.session import TerminalSession
from dalang.core.actors import OWNER
from dalang.runs.messages import delivery, service
from dalang.runs.runs.hooks import replay_spool
from dalang.runs.runs.service import get_run
from dalang.work.landing.queue import work_queue
from dalang.work.landing.service import request_landing
from dalang.work.tasks import completion
from tests.support.in_process import app_at
from tests.support.stand_in import StandIn, install_stand_in


@pytest.fixture
def agent(new_server, repo):
    install_stand_in(new_server)
    return StandIn(new_server, new_server.start().add_project(repo))


async def take_in(app, agent, event, **fields):
    agent.fire(event, **fields)
    await replay_spool(app, await app.db.read(get_run, agent.task["run_id"]))


async def test_a_prompt_that_overtakes_the_finish_puts_it_and_its_landing_off(
    new_server, agent, repo
):
    server, task = new_server, agent.task
    (server.home.worktrees / server.task(task)["worktree"] / "work").touch()
    with server.client((agent.folder / "token").read_text()) as run:
        run.post("/api/run/phase", json={"state": "done"}).raise_for_status()
    server.kill()

    async with app_at(server.home).running(reconcile=False) as app:
        await take_in(app, agent, "Stop")
        await app.db.write(request_landing, OWNER, task["id"])
        await take_in(app, agent, "UserPromptSubmit", prompt="One more thing")
        await completion.RECONCILER.step(app, task["id"])
        await work_queue(app, f"{task['project_id']}:local:main")

    assert server.start().task(task)["stage"] == "executing"
    agent.fire("Stop")
    server.wait_landing(task, "landed")
    assert "work" in repo.files("main")


async def test_no_enter_follows_a_message_that_was_taken_meanwhile(new_server, agent, monkeypatch):
    run_id, pressed = agent.task["run_id"], []
    agent.fire("Stop")
    new_server.kill()

    async def no_hold(*_):
        return None

    async def still_shown_though_taken(_):
        await take_in(app, agent, "UserPromptSubmit", prompt="Go on")
        return InputBox.FILLED

    async def press(_, key):
        pressed.append(key)

    monkeypatch.setattr(Keyboard, "press", press)
    monkeypatch.setattr(TerminalSession, "hold", no_hold)
    monkeypatch.setattr(TerminalSession, "_input_box", still_shown_though_taken)
    async with app_at(new_server.home).running(reconcile=False) as app:
        sent = await app.db.write(service.send_message, OWNER, run_id, "Go on")
        for _paste_then_enter in range(2):
            await delivery.RECONCILER.step(app, run_id)
        message = await app.db.read(service.show_message, OWNER, run_id, sent.id)

    assert (message.state, pressed) == ("delivered", [])
