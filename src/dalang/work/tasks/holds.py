"""What keeps a task's work from landing until it is fixed, or a person lets it through."""

from collections.abc import Sequence
from contextlib import suppress

from dalang.base.prompts.api import load_prompts
from dalang.core.errors import DalangError
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import enqueue
from dalang.runs.runs.api import Process, Run, Wanted, status
from dalang.work.inspection.api import Finding, Refused, inspection_of, trespass
from dalang.work.tasks.models import Task

MOST_SEND_BACKS = 2


def set_held(uow: UnitOfWork, task: Task, findings: Sequence[Finding] = ()) -> None:
    if task.worktree_id and (findings or task.held):
        task.held = list(dict.fromkeys(finding.text for finding in findings))
        inspection = uow.session.merge(inspection_of(uow, task.worktree_id))
        inspection.held = [finding.key for finding in findings]


def clear(uow: UnitOfWork, task: Task) -> None:
    """Its work has passed."""
    set_held(uow, task)
    if task.worktree_id:
        inspection_of(uow, task.worktree_id).send_backs = 0


def leave_to_person(uow: UnitOfWork, task: Task) -> None:
    """Whoever asks for the finish gets its refusal themselves."""
    if task.worktree_id:
        uow.session.merge(inspection_of(uow, task.worktree_id)).send_backs = MOST_SEND_BACKS


async def briefing_for(task: Task, error: DalangError) -> str | None:
    """None if it is nothing for an agent to fix."""
    if not isinstance(error, Refused) or any(
        f.key.startswith(trespass.PREFIX) for f in error.findings
    ):
        return None
    with suppress(DalangError):
        return (await load_prompts(task.project)).render("tasks/held", finding=error.message)
    return None


def listens(run: Run) -> bool:
    """Whether a message would begin a new turn."""
    is_live = run.process is Process.LIVE and run.wanted is Wanted.RUNNING
    return is_live and run.has_turns


def send_back(uow: UnitOfWork, task: Task, briefing: str) -> bool:
    """Returns whether its agent was there to take it. The end of that turn is a new finish."""
    run, inspection = task.run, uow.session.merge(inspection_of(uow, str(task.worktree_id)))
    if run is None or task.done_by or inspection.send_backs >= MOST_SEND_BACKS:
        return False
    if not listens(run):
        return False
    inspection.send_backs += 1
    enqueue(uow, run, briefing).wakes = True
    status.set_complete(uow, run, False, "Its work was held back, and it has been told why.")
    return True


def let_through(uow: UnitOfWork, task: Task) -> None:
    inspection = uow.session.merge(inspection_of(uow, str(task.worktree_id)))
    inspection.allowed = [*inspection.allowed, *inspection.held]
    set_held(uow, task)
