"""From reported phases to a done task whose work is committed."""

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.actors import SYSTEM, Actor, Capability
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.errors import DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs import api as runs
from dalang.runs.runs.api import (
    Outcome,
    RunEnded,
    RunKind,
    RunSettled,
    RunStatus,
    RunStatusChanged,
    Wanted,
    status,
)
from dalang.system.git import GitError
from dalang.system.process import ProgramTimedOut
from dalang.work.inspection.api import Refused
from dalang.work.tasks import holds, plan_files, service
from dalang.work.tasks.events import (
    FinishDelayed,
    FinishFailed,
    FinishRequested,
    PlanChanged,
    TaskChanged,
    TaskFinished,
)
from dalang.work.tasks.final_commit import Committed, commit_work
from dalang.work.tasks.models import PLANNED_FLOWS, PhaseState, Stage, Task
from dalang.work.tasks.outcomes import WorkOutcome
from dalang.work.tasks.points import FINISH_GATES
from dalang.work.tasks.schemas import MarkDone, PlanOut, TaskDetail
from dalang.work.tasks.views import detail, get_task

_IN_LINE = ("queued", "waiting")
_RETRY_SECONDS = 5


def mark_done(uow: UnitOfWork, actor: Actor, task_id: str, how: MarkDone) -> TaskDetail:
    actor.require(Capability.TASKS_LIFECYCLE)
    task = get_task(uow, task_id)
    if task.stage is not Stage.DONE:
        if service.has_live_run(task) and not how.confirm:
            raise service.ConfirmationNeeded(
                f"Task {task.id} has a live run, which will go on running. Confirm to mark it done."
            )
        task.done_by, task.done_reason = str(actor), how.reason
        _enter_done(uow, task, actor)
        request_finish(uow, task, actor)
        if task.run and not service.has_live_run(task):
            runs.request_end(uow, task.run, Wanted.PARKED, actor)  # so that it is not restarted
    return detail(uow, task)


def request_finish(uow: UnitOfWork, task: Task, by: Actor = SYSTEM) -> None:
    task.finish_request, task.problem = new_id(), None
    if by is not SYSTEM and by.kind != "run":
        holds.leave_to_person(uow, task)
    uow.record(FinishRequested(**task.subjects()), by)


def on_settled(uow: UnitOfWork, settled: RunSettled) -> None:
    task = _open_task(uow, settled.task_id)
    if task:
        _finish_if_through(uow, task)


def _finish_if_through(uow: UnitOfWork, task: Task) -> None:
    """For a task whose agent has come to rest."""
    if task.run is None or task.next_phase is not None:
        return
    task.awaits_plan = task.stage is not Stage.DONE and task.open_boxes > 0
    if task.awaits_plan:
        status.set_complete(uow, task.run, False, describe_open(task.open_boxes))
        if not service.has_live_run(task):
            task.problem = f"{describe_open(task.open_boxes)} It is done once none is left."
    elif all(passes(uow, task) for passes in uow.plugins.get(FINISH_GATES)):
        status.set_complete(uow, task.run, True)
        request_finish(uow, task)


def describe_open(boxes: int) -> str:
    return f"The plan has {boxes} open box{'' if boxes == 1 else 'es'}."


async def current_plan(app: App, task: Task) -> PlanOut | None:
    """Read from the files now, whatever the watch on them has seen so far."""
    if task.flow not in PLANNED_FLOWS or task.worktree is None:
        return None
    if not (root := task.worktree.path(app.home)).is_dir():
        return PlanOut.model_validate(task.plan) if task.plan else None
    plan = await plan_files.read_plan(root, task.worktree)
    await app.db.write(record_plan, task.id, plan)
    return plan


def record_plan(uow: UnitOfWork, task_id: str, plan: PlanOut | None) -> None:
    task, counted = get_task(uow, task_id, even_deleted=True), plan.model_dump() if plan else None
    if counted == task.plan:
        return
    task.plan, task.updated_at = counted, uow.now
    uow.record(
        PlanChanged(open=task.open_boxes, total=plan.total if plan else 0, **task.subjects())
    )
    if task.awaits_plan and _open_task(uow, task.id):
        _finish_if_through(uow, task)


def on_work_resumed(uow: UnitOfWork, event: RunStatusChanged) -> None:
    """From now on a last tick finishes nothing: the end of this turn will."""
    at_work = event.status in (RunStatus.STARTING, RunStatus.WORKING)
    if at_work and (task := _open_task(uow, event.task_id)):
        task.awaits_plan = False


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
        if task.stage is Stage.PLANNING:
            service.set_stage(uow, task, task.working_stage)
    _finish_if_through(uow, task)


def _open_task(uow: UnitOfWork, task_id: str | None) -> Task | None:
    task = uow.session.get(Task, task_id) if task_id else None
    return task if task and not task.deleted_at and task.stage is not Stage.CANCELLED else None


async def _finish(app: App, task_id: str) -> float | None:
    task = await app.db.read(get_task, task_id, even_deleted=True)
    if (request := task.finish_request) is None:
        return None
    try:
        if task.stage is not Stage.DONE and await _has_work_left(app, task):
            await app.db.write(_put_off, task.id, request)
            return None
        committed = await commit_work(app, task)
    except Unavailable:
        raise
    except DalangError as error:
        if isinstance(error, GitError | ProgramTimedOut) and task.landing_state in _IN_LINE:
            await app.db.write(_record_delayed, task.id, error.message)
            return _RETRY_SECONDS
        briefing = await holds.briefing_for(task, error)
        await app.db.write(_record_refused, task.id, request, error, briefing)
    else:
        crash_point("task.committed")
        await app.db.write(_record, task.id, request, committed)
    return None


def _record_delayed(uow: UnitOfWork, task_id: str, reason: str) -> None:
    if (task := get_task(uow, task_id, even_deleted=True)).landing_state != "waiting":
        uow.record(FinishDelayed(reason=reason, **task.subjects()))


async def _has_work_left(app: App, task: Task) -> bool:
    """An agent that has begun another turn has nothing committed, and finishes at its end."""
    return task.is_busy or bool((plan := await current_plan(app, task)) and plan.open)


def _put_off(uow: UnitOfWork, task_id: str, request: str) -> None:
    task = get_task(uow, task_id, even_deleted=True)
    if task.finish_request == request:
        task.finish_request = None
        uow.record(TaskChanged(fields=["finishing"], **task.subjects()))
        if not task.is_busy:
            _finish_if_through(uow, task)
        if task.awaits_plan and task.run:
            status.settle(uow, task.run)  # its open boxes were not known when it came to rest


def _record_refused(
    uow: UnitOfWork, task_id: str, request: str, error: DalangError, briefing: str | None
) -> None:
    task = get_task(uow, task_id, even_deleted=True)
    if task.finish_request != request:
        return
    task.finish_request = None
    if briefing and holds.send_back(uow, task, briefing):
        uow.record(TaskChanged(fields=["finishing"], **task.subjects()))
        return
    holds.set_held(uow, task, error.findings if isinstance(error, Refused) else ())
    again = "land" if task.stage is Stage.DONE else "done"
    task.problem = f"{error.message} Put that right, then: dalang task {again} {task.id}"
    if task.held:
        task.problem += f". Or let it through as it is: dalang task allow {task.id}"
    if task.run:
        status.set_complete(uow, task.run, False, task.problem)
    failed = FinishFailed(reason=task.problem, **task.subjects())
    uow.record(failed)
    title = f"{'Held back' if task.held else 'Could not commit the work of'}: {task.title}"
    notify(uow, f"unfinished:{request}", Level.ERROR, title, task.problem, about=failed)


def _record(uow: UnitOfWork, task_id: str, request: str, committed: Committed | None) -> None:
    task = get_task(uow, task_id, even_deleted=True)
    if task.finish_request != request:
        return
    task.finish_request = task.problem = None
    holds.clear(uow, task)
    if committed:
        task.end_commit, task.no_changes, paths = committed
        task.changed_paths = paths or task.changed_paths  # landed work differs in nothing
    first = task.done_at is None  # marking it done by hand has set this already
    _enter_done(uow, task, SYSTEM)
    uow.record(TaskFinished(end_commit=task.end_commit, first_by_agent=first, **task.subjects()))


def _enter_done(uow: UnitOfWork, task: Task, by: Actor) -> None:
    task.done_at, task.awaits_plan = task.done_at or uow.now, False
    service.set_stage(uow, task, Stage.DONE, by)
    if task.run and task.run.kind is RunKind.SPECIALIST:
        return  # its landing follows at once, and says how it went
    about = TaskFinished(end_commit=task.end_commit, **task.subjects())
    if task.attempt_of is None:  # attempts are announced together, once they are ranked
        news = "Done, with no changes" if task.outcome is WorkOutcome.NO_CHANGES else "Done"
        notify(uow, f"done:{task.id}", Level.INFO, f"{news}: {task.title}", about=about)


RECONCILER = Reconciler(
    "finishing",
    lambda uow: uow.session.scalars(sa.select(Task.id).where(Task.finish_request.is_not(None))),
    _finish,
    [wake_on(FinishRequested, lambda event: event.task_id)],
)
