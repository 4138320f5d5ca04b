"""Stores what running turns have said so far, so that a restart does not take it back."""

import asyncio
from contextlib import suppress

import sqlalchemy as sa

from dalang.assistant.hub import Json
from dalang.assistant.models import Turn, TurnState
from dalang.assistant.narration import Narration
from dalang.core.app import App
from dalang.core.errors import Unavailable
from dalang.core.unit_of_work import UnitOfWork

PAUSE_SECONDS = 0.5


class Partials:
    """All turns go into one transaction, since each commit waits for the disk."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._grown: dict[str, Narration] = {}
        self._storing: asyncio.Task[None] | None = None

    def note(self, run_id: str, narration: Narration) -> None:
        self._grown[run_id] = narration
        if not self._storing or self._storing.done():
            self._storing = self._app.spawn(self._keep_storing())

    async def _keep_storing(self) -> None:
        try:
            while self._grown:
                await self._store()
                await asyncio.sleep(PAUSE_SECONDS)
        finally:  # the server is stopping
            await self._store()

    async def _store(self) -> None:
        grown, self._grown = self._grown, {}
        if said := {key: (each.text, list(each.activities)) for key, each in grown.items()}:
            with suppress(Unavailable):  # the next piece brings all of it again
                await self._app.db.write(_keep, said)


def _keep(uow: UnitOfWork, said: dict[str, tuple[str, list[Json]]]) -> None:
    running = sa.select(Turn).where(Turn.state == TurnState.RUNNING, Turn.run_id.in_(said))
    for turn in uow.session.scalars(running):
        turn.text, turn.activities = said[turn.run_id]
