"""Starting attempts, picking one, and keeping their task in step with them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from dalang.automation.attempts.events import AttemptsChanged
from dalang.automation.attempts.models import Attempt
from dalang.automation.attempts.ranking import attempts_of, rank
from dalang.automation.attempts.schemas import MOST_ATTEMPTS, NewAttempts, Pick, Ranking
from dalang.core.actors import SYSTEM, Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, NotFound
from dalang.core.events import Event
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import LaunchRequested, ModelChoice
from dalang.work.landing.api import UNDER_WAY, LandingChanged, call_off, request_landing
from dalang.work.scheduler.api import AutomaticRun
from dalang.work.tasks import api as tasks
from dalang.work.tasks.api import (
    LAUNCHING,
    NOT_LANDABLE,
    OF_THE_TASK,
    AttemptsSummary,
    Checked,
    NewTask,
    Obstacle,
    Offers,
    Stage,
    StageChanged,
    Start,
    Task,
    TaskAction,
    TaskDeleted,
    begin,
    check_start,
    clear_for_launch,
    get_task,
)

_INHERITED = (
    "permission_mode",
    "payload",
    "priority",
    "verify",
    "base_branch",
    "source_id",
    "reported",
    "folder",
)


def is_open(task: Task) -> bool:
    return task.attempts is not None and task.attempts["state"] != "closed"


def set_state(
    uow: UnitOfWork,
    task: Task,
    state: Literal["running", "ranked", "landing", "closed"],
    pick: str | None = None,
) -> None:
    summary = AttemptsSummary(count=len(attempts_of(uow, task.id)), state=state, pick=pick)
    task.attempts, task.updated_at = summary.model_dump(), uow.now
    uow.record(AttemptsChanged(**task.subjects()))


async def start_attempts(app: App, actor: Actor, task_id: str, new: NewAttempts) -> Ranking:
    """All of them start, from one commit, or none does."""
    actor.require(*([Capability.GIT_OPERATE] if new.land else []))
    task = await app.db.read(_with_room, task_id, len(new.attempts))
    checks = [await check_start(app, task, choice.agent) for choice in new.attempts]

    def start(uow: UnitOfWork) -> Ranking:
        row = _with_room(uow, task.id, len(new.attempts))
        clear_for_launch(uow, actor, row)
        for choice, checked in zip(new.attempts, checks, strict=True):
            _add(uow, actor, row, choice, replace(checked, base=checks[0].base), new.search_path)
        row.started_at = row.started_at or uow.now
        row.land_when_done |= new.land
        tasks.set_stage(uow, row, Stage.EXECUTING, actor)
        set_state(uow, row, "running")
        return rank(uow, row.id)

    return await app.db.write(start)


def _with_room(uow: UnitOfWork, task_id: str, more: int) -> Task:
    task = get_task(uow, task_id)
    if task.attempt_of:
        raise Conflict(f"Task {task.id} is itself an attempt. Add to its task, {task.attempt_of}.")
    takes_more = task.attempts is not None and task.attempts["state"] in ("running", "ranked")
    if task.worktree or not (task.stage is Stage.BACKLOG or takes_more):
        raise Conflict(
            f"Task {task.id} has gone too far for attempts. They take a task of the backlog, or "
            "one whose attempts have no pick yet."
        )
    if len(attempts_of(uow, task.id)) + more > MOST_ATTEMPTS:
        raise Conflict(f"A task has {MOST_ATTEMPTS} attempts at most.")
    return task


def _add(
    uow: UnitOfWork,
    actor: Actor,
    task: Task,
    choice: ModelChoice,
    checked: Checked,
    search_path: str | None,
) -> None:
    number = len(attempts_of(uow, task.id)) + 1
    named = choice.model_dump() | {"agent": checked.adapter.name}
    new = NewTask(title=task.title, project=task.project_id, flow=task.flow, **named)
    child = tasks.create_task(uow, actor, new)
    for name in (*_INHERITED, *OF_THE_TASK):
        setattr(child, name, getattr(task, name))
    child.attempt_of, child.approved = task.id, task.approved
    uow.add(Attempt(task_id=child.id, number=number))
    begin(uow, actor, child, checked, Start(search_path=search_path))
    if child.run:
        child.run.title = f"{task.title} (attempt {number})"
        uow.add(AutomaticRun(run_id=child.run.id))  # so that it frees its place when complete


def pick(uow: UnitOfWork, actor: Actor, task_id: str, how: Pick) -> Ranking:
    """To pick an attempt is to land it; `follow_landing` does the rest."""
    actor.require(Capability.TASKS_READ, Capability.RUNS_READ, Capability.GIT_OPERATE)
    task = get_task(uow, task_id)
    if not is_open(task):
        raise Conflict(f"Task {task.id} has no attempts to pick from.")
    ranked = rank(uow, task.id).attempts
    chosen = next((each for each in ranked if how.number in (None, each.number)), None)
    if chosen is None:
        raise NotFound(f"Task {task.id} has no such attempt. See: dalang attempt list {task.id}")
    request_landing(uow, actor, chosen.task.id)
    return rank(uow, task.id)


def _parent_of(uow: UnitOfWork, task_id: str | None) -> Task | None:
    child = uow.session.get(Task, task_id) if task_id else None
    return uow.session.get(Task, child.attempt_of) if child and child.attempt_of else None


def follow_attempt(uow: UnitOfWork, event: Event) -> None:
    if task := _parent_of(uow, event.task_id):
        uow.record(AttemptsChanged(**task.subjects()))


def follow_landing(uow: UnitOfWork, changed: LandingChanged) -> None:
    task = _parent_of(uow, changed.task_id)
    if task is None or task.attempts is None:
        return
    child = uow.session.get_one(Task, changed.task_id)
    is_pick = task.attempts["pick"] == child.id
    if not is_open(task):
        if is_pick and task.run is None:  # as when its landing is reverted
            task.landing = child.landing
            uow.record(AttemptsChanged(**task.subjects()))
    elif child.is_landed:
        set_state(uow, task, "closed", child.id)
        task.landing, task.end_commit, task.done_at = child.landing, child.end_commit, uow.now
        task.reported, task.no_changes, task.stacked_on = child.reported, child.no_changes, None
        tasks.set_stage(uow, task, Stage.DONE)
        _give_up(uow, task, but=child.id)
    elif changed.state in UNDER_WAY:
        task.land_when_done = False
        set_state(uow, task, "landing", child.id)
        for other in attempts_of(uow, task.id):
            if other.task_id != child.id:
                call_off(uow, other.task, "Another attempt was picked.")
    elif is_pick:
        set_state(uow, task, "running")


def follow_task(uow: UnitOfWork, event: StageChanged | TaskDeleted) -> None:
    """Cancelling, deleting or finishing a task by hand ends its attempts."""
    task = uow.session.get_one(Task, event.task_id)
    if is_open(task) and (task.deleted_at or task.stage is not Stage.EXECUTING):
        set_state(uow, task, "closed")
        _give_up(uow, task)


def _give_up(uow: UnitOfWork, task: Task, but: str | None = None) -> None:
    """Their runs stop and their worktrees go. Their branches and snapshots stay."""
    for attempt in attempts_of(uow, task.id):
        if not (attempt.task_id == but or attempt.task.deleted_at or attempt.task.is_landed):
            tasks.cancel_task(uow, SYSTEM, attempt.task_id)
            tasks.close(uow, attempt.task)


def refuse_own_run(uow: UnitOfWork, requested: LaunchRequested) -> None:
    task = uow.session.get(Task, requested.task_id) if requested.task_id else None
    if task and is_open(task):
        raise _is_being_done(task)


def _is_being_done(task: Task) -> Conflict:
    return Conflict(
        f"Task {task.id} is being done by its attempts. See: dalang attempt list {task.id}"
    )


def obstacles(_uow: UnitOfWork, offers: Offers) -> Iterator[Obstacle]:
    for task in filter(is_open, offers):
        yield Obstacle(task.id, LAUNCHING, refusal=_is_being_done(task))
        words = f"Task {task.id} lands by an attempt: dalang attempt pick {task.id}"
        landing = (TaskAction.LAND, TaskAction.WITHDRAW)
        yield Obstacle(task.id, landing, refusal=Conflict(words, code=NOT_LANDABLE))
