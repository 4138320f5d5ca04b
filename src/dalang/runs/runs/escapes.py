"""Some agents send no signal when a person interrupts them. Their session can tell."""

import asyncio
from contextlib import AbstractContextManager

import sqlalchemy as sa

from dalang.core.app import App
from dalang.core.reconcile import Reconciler
from dalang.runs.runs import agents, hooks
from dalang.runs.runs.models import Process, Run

# At an ordinary turn's end the CLI is idle too, and its Stop hook must get here first.
_STOP_HOOK_SECONDS = 1.0


def watching(app: App, run: Run) -> AbstractContextManager[object]:
    return agents.session_of(app, run).watching(lambda: app.reconcilers.wake(RECONCILER, run.id))


async def _notice(app: App, run_id: str) -> None:
    if not await _idle_without_saying(app, run_id):
        return
    await asyncio.sleep(_STOP_HOOK_SECONDS)
    async with hooks.in_order(app, run_id):
        if run := await _idle_without_saying(app, run_id):
            await hooks.take_in_escape(app, run)


async def _idle_without_saying(app: App, run_id: str) -> Run | None:
    run = await app.db.read(lambda uow: uow.session.get(Run, run_id))
    if not (run and run.process is Process.LIVE and run.busy and run.conversation_id):
        return None
    return run if agents.session_of(app, run).is_idle() else None


RECONCILER = Reconciler(
    "escapes",
    lambda uow: uow.session.scalars(
        sa.select(Run.id).where(
            Run.process == Process.LIVE, Run.busy, Run.conversation_id.is_not(None)
        )
    ),
    _notice,
)
