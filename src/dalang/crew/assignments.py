"""A task that is given to a specialist reaches it as mail, and lands with its next wrap-up."""

import re
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa

from dalang.base.prompts.api import load_prompts
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import roster
from dalang.crew.mail import service as mail
from dalang.crew.mail.models import Mail, MailState, Priority
from dalang.crew.models import OVERVIEW, PERSON, Assignment, Specialist
from dalang.crew.ownership import store
from dalang.crew.roster import CREW
from dalang.crew.schemas import NewAssignment
from dalang.work.landing.api import LandingChanged, LandingState, get_landing
from dalang.work.tasks import api as tasks
from dalang.work.tasks.api import (
    LAUNCHING,
    Blocked,
    LandingSummary,
    MarkDone,
    Obstacle,
    Offers,
    Stage,
    StageChanged,
    Task,
    TaskDetail,
    clear_for_launch,
    detail,
    facts,
    get_task,
    list_blockers,
    mark_done,
)

_PATH = re.compile(r"[\w@.+-]+(?:/[\w@.+-]*)+|[\w-]+\.[A-Za-z]\w{0,9}")
_MOST_PATHS = 200
_LONGEST_BRIEF = 50_000


async def assign(app: App, actor: Actor, new: NewAssignment) -> TaskDetail:
    task = await app.db.read(get_task, new.task_id)
    if blockers := await list_blockers(app, task.id):
        raise Blocked(blockers)
    await store.refresh(app, task.project)
    prompts = await load_prompts(task.project)
    brief = prompts.render("tasks/brief", task=facts(task))
    if len(brief) > _LONGEST_BRIEF:
        raise InvalidInput(f"A task goes by mail, so it can have {_LONGEST_BRIEF:,} characters.")
    body = prompts.render("crew/assignment", brief=brief, id=task.id)
    return await app.db.write(_assign, actor, task.id, new.prefix, body)


def _assign(
    uow: UnitOfWork, actor: Actor, task_id: str, prefix: str | None, body: str
) -> TaskDetail:
    task = get_task(uow, task_id)
    if task.stage is not Stage.BACKLOG or task.worktree or task.attempts:
        raise Conflict(f"Task {task.id} has begun, so it cannot be given to a specialist.")
    if task.needs_plan:
        raise Conflict(
            f"Task {task.id} must have its plan approved first, which a specialist does not wait "
            f"for. Start it as a task, or: dalang task edit {task.id} --no-plan"
        )
    clear_for_launch(uow, actor, task)
    crew_id = roster.crew_of(uow, task.project_id)
    specialist = roster.get_specialist(uow, crew_id, prefix or _owner_of(uow, crew_id, task))
    if specialist.project_id != task.project_id:
        raise Conflict(
            f"{specialist.prefix} works in {specialist.project_id}, and task {task.id} is in "
            f"{task.project_id}. Name a specialist of that project."
        )
    letter = Mail(
        crew_id=crew_id,
        sender=PERSON,
        recipient=specialist.prefix,
        priority=Priority.NORMAL,
        subject=f"Task {task.id}: {task.title}"[:200],
        body=body,
    )
    mail.post(uow, letter, actor)
    uow.session.merge(
        Assignment(
            task_id=task.id, specialist_id=specialist.id, mail_id=letter.id, crew_task_id=None
        )
    )
    task.specialist, task.started_at = specialist.prefix, task.started_at or uow.now
    tasks.set_stage(uow, task, Stage.EXECUTING, actor)
    return detail(uow, task)


def _owner_of(uow: UnitOfWork, crew_id: str, task: Task) -> str:
    """The one owner of all the owned paths that it names. `overview-` routes any other."""
    owners, text = store.current(uow, task.project_id), f"{task.title}\n{task.body}"
    words = (word for word in text.split() if len(word) < 500)
    paths = [path.rstrip(".") for word in words for path in _PATH.findall(word)][:_MOST_PATHS]
    files = (path if Path(path).suffix else f"{path.rstrip('/')}/any" for path in paths)
    named = {prefix for file in files for prefix in owners.of(file)}
    known = [prefix for prefix in named if roster.look_up(uow, crew_id, prefix)]
    return known[0] if len(known) == 1 else OVERVIEW


def include(uow: UnitOfWork, specialist: Specialist, unfinished: list[str]) -> None:
    """A wrap-up finishes the tasks that the specialist has seen, but for those that it names."""
    query = sa.select(Assignment, Mail.state).join(Mail).join(Task, Task.id == Assignment.task_id)
    query = query.where(Assignment.specialist_id == specialist.id, Task.stage == Stage.EXECUTING)
    given = uow.session.execute(query).all()
    if unknown := set(unfinished) - {assignment.task_id for assignment, _ in given}:
        raise InvalidInput(f"{specialist.prefix} was given no open task {min(unknown)}.")
    for assignment, state in given:
        is_seen = state not in (MailState.WAITING, MailState.SENDING)
        is_finished = is_seen and assignment.task_id not in unfinished
        assignment.crew_task_id = specialist.task_id if is_finished else None


def obstacles(_uow: UnitOfWork, offers: Offers) -> Iterator[Obstacle]:
    for task in offers:
        if task.specialist and task.stage is Stage.EXECUTING:
            remedy = f"To take it back: dalang task stage {task.id} backlog"
            refusal = Conflict(f"Task {task.id} is with {task.specialist}. {remedy}")
            yield Obstacle(task.id, LAUNCHING, refusal=refusal)


def follow_landing(uow: UnitOfWork, changed: LandingChanged) -> None:
    if changed.reverts or changed.state not in (LandingState.LANDED, LandingState.REVERTED):
        return
    carried = sa.select(Task).join(Assignment).where(Assignment.crew_task_id == changed.task_id)
    for task in uow.session.scalars(carried.where(Task.deleted_at.is_(None))).all():
        landing = get_landing(uow, changed.landing_id)
        if task.stage is Stage.EXECUTING:
            mark_done(uow, CREW, task.id, MarkDone(reason=f"It landed with {task.specialist}."))
        task.end_commit, task.no_changes = landing.source, landing.no_changes
        tasks.show_landing(uow, task, LandingSummary.model_validate(landing))


def follow_stage(uow: UnitOfWork, changed: StageChanged) -> None:
    """A task that is cancelled, moved back or started afresh is the specialist's no more."""
    is_given = (changed.before, changed.stage) == (Stage.BACKLOG, Stage.EXECUTING)
    assignment = uow.session.get(Assignment, changed.task_id)
    if assignment is None or is_given or changed.stage is Stage.DONE:
        return
    task = uow.session.get_one(Task, assignment.task_id)
    specialist = uow.session.get_one(Specialist, assignment.specialist_id)
    uow.session.delete(assignment)
    task.specialist = None
    if changed.before is Stage.EXECUTING:
        subject, body = f"Task {task.id} was taken back", f"Stop work on it: {task.title}"
        mail.tell(uow, specialist.crew_id, specialist.prefix, subject, body, wakes=False)
