"""Agents that answer each other, or themselves, would never stop."""

import asyncio

import pytest

from dalang.core.actors import OWNER, Actor, Capability
from dalang.core.errors import DalangError
from dalang.runs.messages.service import send_message
from tests.support.in_process import app_at


def test_no_run_wakes_itself_and_an_exchange_is_capped_and_reported(server, project):
    one, other = (server.start_task(project, "sleep 600", title=t)["run_id"] for t in "AB")

    async def exchange():
        async with app_at(server.home).running(reconcile=False) as app:

            async def send(sender, receiver):
                actor = Actor("run", sender, sender, frozenset({Capability.RUNS_WRITE}))
                await app.db.write(send_message, actor, receiver, "Thank you!")

            with pytest.raises(DalangError, match="to itself"):
                await send(one, one)
            for _ in range(10):
                await send(one, other)
                await send(other, one)
            for pair in ((one, other), (other, one)):
                with pytest.raises(DalangError, match="20 messages in a row"):
                    await send(*pair)
            await app.db.write(send_message, OWNER, other, "Do go on.")
            await send(one, other)

    asyncio.run(exchange())

    assert [len(server.get(f"/runs/{run}/messages")) for run in (one, other)] == [10, 12]
    told = [n["title"] for n in server.get("/notifications") if n["run_id"] in (one, other)]
    assert told == ["Two agents keep messaging each other: B and A"]
