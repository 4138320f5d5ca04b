"""A kind of agent with no screen and no keys needs only a session of its own."""

import pytest

from dalang.agents.claude.adapter import ClaudeAdapter
from dalang.agents.session import Session
from dalang.core.actors import OWNER
from dalang.runs.messages import delivery, service
from dalang.runs.runs.hooks import replay_spool
from dalang.runs.runs.service import get_run
from dalang.system.tmux import Tmux
from tests.support.in_process import app_at
from tests.support.stand_in import StandIn, install_stand_in


@pytest.fixture
def agent(new_server, repo):
    install_stand_in(new_server)
    agent = StandIn(new_server, new_server.start().add_project(repo))
    agent.fire("Stop")
    new_server.kill()
    return agent


async def test_a_message_is_delivered_with_no_call_to_tmux(new_server, agent, monkeypatch):
    run_id, sent = agent.task["run_id"], []

    class Screenless(Session):
        async def hold(self, message, progress):
            return None

        async def send(self, message, progress):
            if await progress.sending():
                sent.append(message.text)

        async def has_sent(self, message):
            return bool(sent)

        async def submit(self, message, progress, *, is_blocked):
            agent.fire("UserPromptSubmit", prompt=message.text)
            await replay_spool(app, await app.db.read(get_run, run_id))

    monkeypatch.setattr(ClaudeAdapter, "session", lambda _, run: Screenless(run))
    async with app_at(new_server.home).running(reconcile=False) as app:
        with monkeypatch.context() as patch:
            patch.delattr(Tmux, "run")
            message = await app.db.write(service.send_message, OWNER, run_id, "Go on")
            for _send_then_submit in range(2):
                await delivery.RECONCILER.step(app, run_id)
        message = await app.db.read(service.show_message, OWNER, run_id, message.id)

    assert (message.state, sent) == ("delivered", ["Go on"])
