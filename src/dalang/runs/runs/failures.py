"""Show a background step that keeps failing on the run that it holds up, and notify."""

import zlib

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.base.projects.api import Project
from dalang.core.events import Event
from dalang.core.failures import StepFailure
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs import status
from dalang.runs.runs.events import RunStatusChanged
from dalang.runs.runs.models import Run, RunKind


def show(uow: UnitOfWork, failure: StepFailure) -> None:
    uow.tolerate()
    run, key = _run_of(uow, failure.key), failure.key
    detail = f'The step "{failure.step}" keeps failing. {failure.cause}'
    if failure.is_over:
        if run and run.detail == detail:
            run.detail = None
            uow.record(RunStatusChanged(status=run.status, detail=None, **run.subjects()))
        return
    if run:
        # Two failing steps must not take turns here, each waking the other.
        if not (run.detail or "").startswith('The step "'):
            status.announce(uow, run, run.status, detail)
        about, title = Event(**run.subjects()), f"Held up: {run.title}"
    else:
        about = Event(project_id=key if uow.session.get(Project, key) else None)
        title = f"A background step failed: {failure.step}"
    if failure.is_retried:
        body = f"{detail} Once that is fixed, it goes on by itself."
    else:
        body = f"{failure.cause} Put that right, and restart Dalang."
    # Once a day for each cause, however many restarts and keys of no run it takes.
    cause = zlib.crc32(failure.cause.encode())
    once = f"failing:{failure.step}:{run.launch_id if run else ''}:{cause}:{uow.now:%F}"
    notify(uow, once, Level.ERROR, title, body, about=about)


def _run_of(uow: UnitOfWork, key: str) -> Run | None:
    works_in = (Run.worktree_id == key) & (Run.kind != RunKind.SHELL)
    is_meant = (Run.id == key) | (Run.task_id == key) | works_in
    return uow.session.scalar(sa.select(Run).where(is_meant).order_by(Run.created_at.desc()))
