"""Esc fires no hook in some CLIs. Their own state files tell that the turn is over."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

import sqlalchemy as sa

from dalang.core.app import App
from dalang.core.reconcile import Reconciler
from dalang.runs.runs import agents, hooks
from dalang.runs.runs.models import Process, Run
from dalang.system.watch import watch

# At an ordinary turn's end the CLI is idle too, and its Stop hook must get here first.
_STOP_HOOK_SECONDS = 1.0


@contextmanager
def watching(app: App, run: Run) -> Iterator[None]:
    with ExitStack() as stack:
        if files := agents.adapter_of(app.settings, run).state_files():
            with suppress(OSError):  # at the kernel's limit, the safety pass still looks
                files.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                changes = watch([files.folder], lambda _: app.reconcilers.wake(RECONCILER, run.id))
                stack.enter_context(closing(changes))
        yield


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
    return run if agents.adapter_of(app.settings, run).is_idle(run.conversation_id) else None


RECONCILER = Reconciler(
    "escapes",
    lambda uow: uow.session.scalars(
        sa.select(Run.id).where(
            Run.process == Process.LIVE, Run.busy, Run.conversation_id.is_not(None)
        )
    ),
    _notice,
)
