"""From reported phases to a done task whose work is committed."""

import sqlalchemy as sa

from dalang.core.actors import SYSTEM, Actor, Capability
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.errors import Conflict, DalangError, InvalidInput, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.notifications.models import Level
from dalang.features.notifications.service import notify
from dalang.features.runs import service as runs
from dalang.features.runs import status
from dalang.features.runs.events import RunEnded, RunSettled
from dalang.features.runs.models import Outcome, Wanted
from dalang.features.tasks import service
from dalang.features.tasks.events import FinishFailed, FinishRequested, PhaseReported, TaskFinished
from dalang.features.tasks.models import PhaseState, Stage, Task
from dalang.features.tasks.schemas import MarkDone, PhaseReport, TaskDetail
from dalang.features.tasks.views import detail, get_task
from dalang.features.worktrees.creation import ensure_present
from dalang.features.worktrees.leftovers import commit_leftovers
from dalang.features.worktrees.service import get_worktree, lock_of


def report_phase(uow: UnitOfWork, actor: Actor, report: PhaseReport) -> TaskDetail:
    """Reporting the same again changes nothing, so a caller may retry."""
    run = runs.get_run(uow, actor.require_run())
    if run.task_id is None:
        raise Conflict("This run has no task, and so no phases.")
    task = get_task(uow, run.task_id)
    name = task.next_phase
    if report.name:
        name = next((n for n in task.phases if n.casefold() == report.name.casefold()), None)
        if name is None:
            raise InvalidInput(
                f"This task has no phase {report.name!r}. Its phases: {', '.join(task.phases)}."
            )
    if name and task.reported.get(name) != report.state:
        task.reported, task.updated_at = task.reported | {name: report.state}, uow.now
        state = PhaseState(report.state)
        uow.record(PhaseReported(phase=name, state=state, **task.subjects()), actor)
        status.settle(uow, run)  # a background job may report after the turn has ended
    return detail(uow, task)


def mark_done(uow: UnitOfWork, actor: Actor, task_id: str, how: MarkDone) -> TaskDetail:
    actor.require(Capability.TASKS_LIFECYCLE)
    task = get_task(uow, task_id)
    if task.stage is not Stage.DONE:
        if service.has_live_run(task) and not how.confirm:
            raise service.ConfirmationNeeded(
                f"Task {task.id} has a live run, which will go on running. Confirm to mark it done."
            )
        task.done_by, task.done_reason = str(actor), how.reason
        task.land_when_done = False  # that was for work which its agent finished
        _enter_done(uow, task, actor)
        request_finish(uow, task, actor)
        if task.run and not service.has_live_run(task):
            runs.request_end(uow, task.run, Wanted.PARKED, actor)  # so that it is not restarted
    return detail(uow, task)


def request_finish(uow: UnitOfWork, task: Task, by: Actor = SYSTEM) -> None:
    task.finish_request, task.problem = new_id(), None
    uow.record(FinishRequested(**task.subjects()), by)


def on_settled(uow: UnitOfWork, settled: RunSettled) -> None:
    task = _open_task(uow, settled.task_id)
    if task and task.run and task.next_phase is None:
        status.set_complete(uow, task.run, True)
        request_finish(uow, task)


def on_run_ended(uow: UnitOfWork, ended: RunEnded) -> None:
    task = _open_task(uow, ended.task_id)
    if task is None or task.run is None:
        return
    if ended.outcome is Outcome.INTERRUPTED and task.done_by:
        runs.request_end(uow, task.run, Wanted.PARKED)
    if ended.exit_code != 0 or task.run.complete:
        return
    if task.run.agent_kind == "command":
        task.reported = dict.fromkeys(task.phases, PhaseState.DONE.value) | task.reported
    if task.next_phase is None:
        status.set_complete(uow, task.run, True)
        request_finish(uow, task)


def _open_task(uow: UnitOfWork, task_id: str | None) -> Task | None:
    task = uow.session.get(Task, task_id) if task_id else None
    return task if task and not task.deleted_at and task.stage is not Stage.CANCELLED else None


async def _finish(app: App, task_id: str) -> None:
    task = await app.db.read(get_task, task_id, even_deleted=True)
    if task.finish_request is None:
        return
    end_commit = problem = None
    try:
        end_commit = await _commit_work(app, task)
    except Unavailable:
        raise
    except DalangError as error:
        again = "land" if task.stage is Stage.DONE else "done"
        problem = f"{error.message} Put that right, then: dalang task {again} {task.id}"
    crash_point("task.committed")
    await app.db.write(_record, task.id, task.finish_request, end_commit, problem)


async def _commit_work(app: App, task: Task) -> str | None:
    if task.worktree_id is None:
        return None
    async with lock_of(app, task.worktree_id):
        worktree = await app.db.read(get_worktree, task.worktree_id)
        # Files that an agent is still writing are not leftovers.
        is_there = worktree.on_disk and worktree.path(app.home).exists()
        if not _is_busy(task) and (is_there or (worktree.has_history and not task.is_landed)):
            if not is_there:  # its last snapshot may hold work that was never committed
                worktree = await ensure_present(app, worktree.id)
            subject = task.title if len(task.title) <= 72 else f"{task.title[:71]}…"
            return await commit_leftovers(app, worktree, f"{subject}\n\nDalang-Task: {task.id}\n")
        return await task.project.git.commit_of(f"refs/heads/{worktree.branch}")


def _is_busy(task: Task) -> bool:
    """Unless a person has said that it is done as it stands."""
    return task.run is not None and task.run.busy and not task.done_by


def _record(
    uow: UnitOfWork, task_id: str, request: str, end_commit: str | None, problem: str | None
) -> None:
    task = get_task(uow, task_id, even_deleted=True)
    if task.finish_request != request:
        return
    task.finish_request, task.problem = None, problem
    if problem:
        if task.run:
            status.set_complete(uow, task.run, False, problem)
        failed = FinishFailed(reason=problem, **task.subjects())
        uow.record(failed)
        title = f"Could not commit the work of: {task.title}"
        notify(uow, f"unfinished:{request}", Level.ERROR, title, problem, about=failed)
        return
    task.end_commit = end_commit or task.end_commit
    first = task.done_at is None  # marking it done by hand has set this already
    _enter_done(uow, task, SYSTEM)
    uow.record(TaskFinished(end_commit=task.end_commit, first_by_agent=first, **task.subjects()))


def _enter_done(uow: UnitOfWork, task: Task, by: Actor) -> None:
    task.done_at = task.done_at or uow.now
    service.set_stage(uow, task, Stage.DONE, by)
    about = TaskFinished(end_commit=task.end_commit, **task.subjects())
    notify(uow, f"done:{task.id}", Level.INFO, f"Done: {task.title}", about=about)


RECONCILER = Reconciler(
    "finishing",
    lambda uow: uow.session.scalars(sa.select(Task.id).where(Task.finish_request.is_not(None))),
    _finish,
    [wake_on(FinishRequested, lambda event: event.task_id)],
)
