"""Which backlog task is next, and why each of the others waits."""

from collections.abc import Iterator

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from dalang.base.projects.api import Project, get_project
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.runs.runs.api import Run, RunStatus, default_agent
from dalang.runs.worktrees.api import Worktree
from dalang.work.scheduler.caps import Load, held_agents, project_is_held
from dalang.work.scheduler.models import AutomaticRun, Autopilot, Refusal
from dalang.work.scheduler.points import START_HOLDS, task_holds
from dalang.work.scheduler.schemas import QueuedTask
from dalang.work.scheduler.settings import AutopilotSettings
from dalang.work.tasks.api import (
    AWAITS_ANOTHER,
    UNLANDED,
    Priority,
    Stage,
    Task,
    is_unfinished,
    unfinished,
    why_waiting,
)

_MOST_URGENT_FIRST = tuple(reversed(Priority))
#: Such runs hold no place, but each is a process, and the next would likely stop as they did.
MOST_STOPPED_SHORT = 30
_STOPPED_SHORT = (RunStatus.WAITING, RunStatus.IDLE)
_IS_AUTOMATIC = sa.exists().where(AutomaticRun.run_id == Run.id)
IN_BACKLOG = sa.and_(
    Task.stage == Stage.BACKLOG, Task.deleted_at.is_(None), Task.started_at.is_(None)
)


def on_autopilot(uow: UnitOfWork) -> list[Project]:
    query = sa.select(Project).join(Autopilot)
    return list(uow.session.scalars(query.where(Autopilot.enabled, Project.removed_at.is_(None))))


def _no_place(uow: UnitOfWork, project: Project, load: Load) -> str | None:
    """Why nothing of this project may start now."""
    settings = uow.settings.of(AutopilotSettings)
    if not settings.enabled:
        return "Autopilot is switched off for all projects (autopilot.enabled)."
    if reason := project_is_held(uow, project, load):
        return reason
    for hold in uow.plugins.get(START_HOLDS):
        if reason := hold.backlog(uow, project):
            return reason
    if uow.count(Run, Run.status.in_(_STOPPED_SHORT), _IS_AUTOMATIC) >= MOST_STOPPED_SHORT:
        return f"{MOST_STOPPED_SHORT} runs that autopilot started are waiting for you."
    tasks = sa.func.count(sa.func.coalesce(Task.attempt_of, Task.id).distinct())
    unlanded = sa.select(tasks).select_from(Worktree).join(Task, Task.id == Worktree.task_id)
    unlanded = unlanded.where(
        Worktree.on_disk,
        Worktree.project_id == project.id,
        Task.outcome.in_(UNLANDED),
        Task.deleted_at.is_(None),
    )
    if 0 < settings.max_unlanded <= (uow.session.scalar(unlanded) or 0):
        return f"{settings.max_unlanded} done tasks wait to be landed (autopilot.max_unlanded)."
    return None


def next_task(uow: UnitOfWork) -> Task | None:
    """The most urgent, then the oldest, that may start as far as the database can tell."""
    load = Load.now(uow, with_reserved=True)
    with_room = [project for project in on_autopilot(uow) if not _no_place(uow, project, load)]
    for priority in _MOST_URGENT_FIRST:
        heads = (task for project in with_room for task in _head(uow, project, priority, load))
        if task := min(heads, key=lambda task: task.created_at, default=None):
            return task
    return None


def _head(uow: UnitOfWork, project: Project, priority: Priority, load: Load) -> Iterator[Task]:
    query = sa.select(Task).where(
        Task.project_id == project.id,
        IN_BACKLOG,
        Task.priority == priority,
        Task.approved,
        ~AWAITS_ANOTHER,
        ~sa.exists().where(Refusal.task_id == Task.id, Refusal.retry_at > uow.now),
    )
    if agents := held_agents(uow, load):
        usual = project.agent or default_agent(uow.settings)
        query = query.where(sa.func.coalesce(Task.agent, usual).not_in(agents))
    if tasks := task_holds(uow, project):
        query = query.where(Task.id.not_in(tasks))
    return iter(uow.session.scalars(query.order_by(Task.created_at).limit(1)))


def list_queue(uow: UnitOfWork, project: str | None, paging: Paging) -> Page[QueuedTask]:
    """The backlog of the projects that are on autopilot, in the order in which it would start."""
    load, wanted = Load.now(uow, with_reserved=True), project and get_project(uow, project).id
    chosen = [each for each in on_autopilot(uow) if wanted in (None, each.id)]
    no_place = {each.id: _no_place(uow, each, load) for each in chosen}
    held_tasks = {each.id: task_holds(uow, each) for each in chosen}
    agents, usual = held_agents(uow, load), default_agent(uow.settings)

    def reason(task: Task) -> str:
        if not task.approved:
            return why_waiting(task)
        lower = uow.session.get(Task, task.stacked_on) if task.stacked_on else None
        if needed := next(filter(is_unfinished, filter(None, [*task.needs, lower])), None):
            return unfinished(needed).explanation
        if refusal := uow.session.get(Refusal, task.id):
            return refusal.reason
        return (
            held_tasks[task.project_id].get(task.id)
            or agents.get(task.agent or task.project.agent or usual)
            or no_place[task.project_id]
            or "It is about to start."
        )

    return _in_order(uow, list(no_place), paging).map(
        lambda task: QueuedTask(
            id=task.id,
            project_id=task.project_id,
            title=task.title,
            priority=task.priority,
            reason=reason(task),
        )
    )


def _in_order(uow: UnitOfWork, projects: list[str], paging: Paging) -> Page[Task]:
    """One priority at a time, which the index has in order."""
    tasks: list[Task] = []
    total = 0
    for priority in _MOST_URGENT_FIRST:
        waiting = (Task.project_id.in_(projects), IN_BACKLOG, Task.priority == priority)
        query = sa.select(Task).where(*waiting).options(selectinload(Task.needs))
        rest = query.offset(max(paging.offset - total, 0)).limit(paging.limit - len(tasks))
        tasks += uow.session.scalars(rest.order_by(Task.created_at))
        total += uow.count(Task, *waiting)
    return Page(tasks, total)
