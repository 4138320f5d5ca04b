"""The reconciler that has a session send a first prompt which its launch could not carry."""

import sqlalchemy as sa

from dalang.agents.session import SessionEnded
from dalang.core.app import App
from dalang.core.home import Home
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import (
    Process,
    Run,
    RunAcknowledged,
    RunFiles,
    RunLaunched,
    Wanted,
    session_of,
)


def is_unsent(home: Home, run: Run) -> bool:
    return RunFiles(home, run.id, run.launch_id).unsent_prompt.exists()


async def _step(app: App, run_id: str) -> float | None:
    run = await app.db.read(lambda uow: uow.session.get(Run, run_id))
    if run is None or run.process is not Process.LIVE or run.wanted is not Wanted.RUNNING:
        return None
    try:
        return await session_of(app, run).send_first_prompt()
    except SessionEnded:
        return None


def _pending(uow: UnitOfWork) -> list[str]:
    live = uow.session.execute(
        sa.select(Run.id, Run.launch_id, Run.acknowledged).where(Run.process == Process.LIVE)
    )
    return [
        run_id
        for run_id, launch_id, acknowledged in live
        if not acknowledged or RunFiles(uow.home, run_id, launch_id).unsent_prompt.exists()
    ]


RECONCILER = Reconciler(
    "first prompts",
    _pending,
    _step,
    [wake_on(kind, lambda event: event.run_id) for kind in (RunLaunched, RunAcknowledged)],
)
