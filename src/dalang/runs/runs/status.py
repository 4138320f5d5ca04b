"""A run's status follows from a few facts, none of which is read off its screen."""

from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.events import DraftChanged, RunSettled, RunStatusChanged
from dalang.runs.runs.models import Outcome, Process, Run, RunStatus
from dalang.runs.runs.points import OUTSTANDING

_AFTER = {
    Outcome.COMPLETED: RunStatus.EXITED,
    Outcome.STOPPED: RunStatus.EXITED,
    Outcome.FAILED: RunStatus.FAILED,
    Outcome.INTERRUPTED: RunStatus.INTERRUPTED,
    Outcome.PARKED: RunStatus.PARKED,
}


def derive(run: Run) -> RunStatus:
    if run.process is Process.ENDED:
        return _AFTER[run.launch.outcome]
    if run.process is Process.PENDING:
        return RunStatus.STARTING
    if run.waiting:
        return RunStatus.WAITING
    if not run.acknowledged:
        return RunStatus.STARTING
    if run.complete:
        return RunStatus.COMPLETE
    return RunStatus.WORKING if run.busy or run.holdup else RunStatus.IDLE


def refresh(uow: UnitOfWork, run: Run, detail: str | None = None) -> None:
    """Call after changing a fact. A detail lasts until the status changes."""
    announce(uow, run, derive(run), detail)


def announce(uow: UnitOfWork, run: Run, status: RunStatus, detail: str | None) -> None:
    if status is run.status and detail in (None, run.detail):
        return
    if status is not run.status:
        run.status, run.status_since = status, uow.now
    run.detail = detail or None
    uow.record(RunStatusChanged(status=status, detail=run.detail, **run.subjects()))


def has_outstanding(uow: UnitOfWork, run: Run) -> bool:
    return any(is_due(uow, run) for is_due in uow.plugins.get(OUTSTANDING))


def settle(uow: UnitOfWork, run: Run) -> None:
    """If the agent is at rest with nothing on its way to it, say so: its work may be over."""
    at_rest = run.process is Process.LIVE and derive(run) is RunStatus.IDLE
    if at_rest and not has_outstanding(uow, run):
        uow.record(RunSettled(**run.subjects()))
    refresh_if_live(uow, run)


def refresh_if_live(uow: UnitOfWork, run: Run, detail: str | None = None) -> None:
    if run.process is Process.LIVE:
        refresh(uow, run, detail)


def set_complete(uow: UnitOfWork, run: Run, complete: bool, detail: str | None = None) -> None:
    """Its work is finished. The agent's next prompt undoes this."""
    run.complete = complete
    refresh_if_live(uow, run, detail)


def set_draft(uow: UnitOfWork, run: Run, draft: bool) -> None:
    if run.draft != draft:
        run.draft = draft
        uow.record(DraftChanged(draft=draft, **run.subjects()))
