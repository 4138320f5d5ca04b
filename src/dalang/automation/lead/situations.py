"""What the pulse looks for. Plain code finds each situation; the lead only judges it."""

from dataclasses import dataclass, field

import sqlalchemy as sa

from dalang.automation.lead.actions import cannot_go_on
from dalang.automation.lead.cases import Case, Option
from dalang.automation.lead.models import NO_VERDICT, Action, Decision, OptIn, Result, Source
from dalang.automation.lead.settings import LeadSettings
from dalang.automation.lead.verdicts import trimmed
from dalang.base.projects.api import Project
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Process, Run, RunStatus
from dalang.system.git import name_some
from dalang.work.landing.api import opts_out
from dalang.work.radar.api import between_working_tasks
from dalang.work.scheduler.api import IN_BACKLOG, Autopilot, task_holds
from dalang.work.tasks.api import AWAITS_ANOTHER, Priority, Stage, Task

_MOST_OFFERED, _MOST_BROUGHT_FORWARD = 20, 3

_SEND_BACK = Option("Send it back", "Its agent goes on, with your words", Action.CONTINUE)
_STOP = Option("Stop it", "Frees its place and keeps its files", Action.STOP)
_LAND = Option("Land it", "It does what the task asks", Action.LAND)
_LEAVE = Option("Leave it", "Nothing needs doing", Action.WAIT)
_ESCALATE = Option("Ask the operator", "", Action.ESCALATE)
_WARN = Option("Warn the first task's agent", "It gets your words", Action.CONTINUE)


@dataclass(frozen=True)
class Situation:
    case: Case
    #: The state of its task, which must be the same when the verdict comes.
    seen: tuple[object, ...] = field(default=())


def state_of(task: Task) -> tuple[object, ...]:
    run = task.run and (task.run.launch_id, task.run.status, task.run.wanted)
    return task.stage, task.end_commit, task.landing, task.deleted_at, run


def is_decided(uow: UnitOfWork, situation: str | None) -> bool:
    """A call that brought no verdict is tried again, up to the limit on failures."""
    query = sa.select(Decision.result).where(Decision.situation == situation)
    results = [result for result in uow.session.scalars(query) if result is not Result.DROPPED]
    most = max(1, uow.settings.of(LeadSettings).max_answers)
    return len(results) >= most or any(result not in NO_VERDICT for result in results)


async def find_all(app: App, project: Project) -> list[Situation]:
    found = [
        *await app.db.read(_follow_ups, project),
        *await app.db.read(_overlaps, project),
        *await app.db.read(_backlog, project),
    ]
    return await app.db.read(
        lambda uow: [each for each in found if not is_decided(uow, each.case.situation)]
    )


def _about(task: Task, source: Source, key: str, question: str, options: list[Option]) -> Case:
    return Case(
        source=source,
        project=task.project,
        question=question,
        options=options,
        min_choices=1,
        actions=[option.action for option in options if option.action],
        title=task.title,
        task_id=task.id,
        run_id=task.run_id,
        situation=key,
    )


def _started(project: Project) -> sa.Select[Task]:
    """The tasks that an agent has worked on, and whose fate nobody has settled."""
    return (
        sa.select(Task)
        .join(Run, Task.run_id == Run.id)
        .where(
            Task.project_id == project.id,
            Task.stage.in_([Stage.PLANNING, Stage.EXECUTING, Stage.DONE]),
            *(column.is_(None) for column in (Task.deleted_at, Task.landing, Task.done_by)),
            *(column.is_(None) for column in (Task.finish_request, Task.attempt_of)),
        )
    )


def _follow_ups(uow: UnitOfWork, project: Project) -> list[Situation]:
    opt_in = uow.session.get_one(OptIn, project.id)
    held = task_holds(uow, project)
    news = sa.case((Task.stage == Stage.DONE, Task.done_at), else_=Run.status_since)
    found = []
    for task in uow.session.scalars(_started(project).where(news >= opt_in.since).order_by(news)):
        if task.run is None or task.id in held:
            continue
        run, key = task.run, f"follow-up:{task.run_id}"  # one key, so it never gets both
        options = [] if cannot_go_on(uow, run) else [_SEND_BACK]
        options += [_STOP] if run.process is Process.LIVE else []
        is_gated = run.status is RunStatus.IDLE and task.awaits_plan
        if task.stage is Stage.DONE and run.complete:
            question = "This task's agent says that it is complete. What should happen to it?"
            landing = [_LAND] if opt_in.land and not opts_out(uow, task) else []
            options = [*landing, *options, _LEAVE, _ESCALATE]
            case = _about(task, Source.COMPLETE_RUN, key, question, options)
        elif (run.status is RunStatus.FAILED or is_gated) and _SEND_BACK in options:
            how = "stopped with its plan unfinished" if is_gated else "failed"
            question = f"This task's run {how}. What should happen to it?"
            case = _about(task, Source.FAILED_RUN, key, question, [*options, _ESCALATE])
        else:
            continue
        found.append(Situation(case, state_of(task)))
    return found


def _overlaps(uow: UnitOfWork, project: Project) -> list[Situation]:
    """The radar has told the agents of a conflict. Changes that merge may still not fit."""
    found = []
    for later, earlier, overlap in between_working_tasks(uow, project.id):
        merging = f"conflict in {name_some(overlap.conflicts)}" if overlap.conflicts else "merge"
        question = (
            f"The tasks {trimmed(later.title, 100)!r} and {trimmed(earlier.title, 100)!r} both "
            f"change {name_some(overlap.files)}. So far their changes {merging}. Will they get in "
            "each other's way?"
        )
        key = f"overlap:{later.id}:{earlier.id}"
        case = _about(later, Source.OVERLAP, key, question, [_WARN, _LEAVE, _ESCALATE])
        found.append(Situation(case, state_of(later)))
    return found


def _backlog(uow: UnitOfWork, project: Project) -> list[Situation]:
    pilot = uow.session.get(Autopilot, project.id)
    query = sa.select(Task).where(
        Task.project_id == project.id,
        IN_BACKLOG,
        Task.priority == Priority.MEDIUM,  # any other is what a person asked for
        Task.approved,
        ~AWAITS_ANOTHER,
    )
    newest = query.order_by(Task.created_at.desc()).limit(_MOST_OFFERED)
    ready = uow.session.scalars(newest).all() if pilot and pilot.enabled else []
    if len(ready) < 2:
        return []
    options = [
        Option(f"{t.id}: {trimmed(t.title, 200)}", trimmed(t.body, 500), Action.PRIORITIZE, t.id)
        for t in reversed(ready)
    ]
    case = Case(
        source=Source.BACKLOG,
        project=project,
        question="These tasks are ready, and will start in this order. Which should go first?",
        options=options,
        min_choices=1,
        max_choices=min(_MOST_BROUGHT_FORWARD, len(ready) - 1),
        actions=(Action.PRIORITIZE, Action.WAIT),
        situation=f"backlog:{ready[0].id}",
    )
    # Only new work makes a new situation; tasks that start or move up do not.
    last = sa.select(sa.func.max(Decision.asked_at)).where(
        Decision.project_id == project.id,
        Decision.source == Source.BACKLOG,
        Decision.result.not_in([*NO_VERDICT, Result.DROPPED]),
    )
    asked_at = uow.session.scalar(last)
    return [] if asked_at and ready[0].created_at <= asked_at else [Situation(case)]
