"""Giving a specialist a process, and taking it away. A crew task is a task like any other."""

import textwrap
from collections.abc import Callable

import sqlalchemy as sa

from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, Forbidden
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import claims, context, roster, views
from dalang.crew.mail import delivery
from dalang.crew.mail import service as mail
from dalang.crew.mail.schemas import NewMail
from dalang.crew.models import (
    OVERVIEW,
    PERSON,
    Asker,
    Assignment,
    Parting,
    Specialist,
    State,
)
from dalang.crew.ownership import store
from dalang.crew.roster import CREW, Member
from dalang.crew.schemas import NewSpecialist, SpecialistOut
from dalang.runs.runs.api import (
    Cause,
    LaunchRequested,
    Outcome,
    Run,
    RunEnded,
    RunKind,
    Wanted,
    choose_adapter,
    relaunch,
    until_ended,
)
from dalang.work.checkpoints.api import request_pause
from dalang.work.landing.api import under_way
from dalang.work.tasks import api as tasks
from dalang.work.tasks.api import Checked, NewTask, Stage, Start, Task, begin, check_new


async def spawn(
    app: App,
    actor: Actor,
    project: str | None,
    new: NewSpecialist,
    along_with: Callable[[UnitOfWork], None] = lambda uow: None,
) -> SpecialistOut:
    """A person's starts at once, or is refused at once. An agent's starts when there is room."""
    member = await app.db.read(
        roster.identify, actor, project, Capability.CREW_WRITE, Capability.RUNS_SPAWN
    )
    checked = None if member.specialist else await _check_recruit(app, member, new)
    if member.specialist:
        await store.refresh(app, await app.db.read(roster.project_in, member, new.project))

    def add(uow: UnitOfWork) -> SpecialistOut:
        caller = roster.identify(uow, actor, project)
        _refuse_to_replace(roster.look_up(uow, caller.crew_id, new.prefix), new)
        specialist = recruit(uow, caller, new)
        along_with(uow)
        if new.brief and new.brief.strip():
            brief = NewMail(to=new.prefix, subject="Your brief", body=new.brief, key=new.key)
            mail.send(uow, caller, brief)
        if checked:
            start(uow, specialist, checked, actor)
        else:
            delivery.summon(uow, specialist, Asker.AGENT)
        return views.view(uow, specialist)

    return await app.db.write(add)


def _refuse_to_replace(known: Specialist | None, new: NewSpecialist) -> None:
    if known and new.must_be_new:
        remedy = "Choose another prefix."
    elif known and known.role and new.role and new.role != known.role:
        remedy = (
            "It has another role. Leave the role out to start it as it is, or change that with "
            f"`dalang crew set {known.prefix} --role ROLE`."
        )
    else:
        return
    raise Conflict(f"The crew has {known.prefix} already. {remedy}", code="specialist_exists")


async def _check_recruit(app: App, member: Member, new: NewSpecialist) -> Checked:
    known = await app.db.read(roster.look_up, member.crew_id, new.prefix)
    if known and known.run and known.run.wanted is not Wanted.RUNNING:
        await until_ended(app, known.run.id)
    if known:
        return await check(app, known, new.agent)
    project = await app.db.read(roster.project_in, member, new.project)
    return await check_new(app, NewTask(project=project.id, title=new.prefix, agent=new.agent))


def recruit(uow: UnitOfWork, member: Member, new: NewSpecialist) -> Specialist:
    """Adds it to the crew, or brings what is known of it up to date."""
    overview = roster.found_crew(uow, member)
    if roster.look_up(uow, member.crew_id, new.prefix):
        specialist = roster.commanded(uow, member, new.prefix)
    else:
        above = roster.commanded(uow, member, new.parent) if new.parent else member.specialist
        project = roster.project_in(uow, member, new.project)
        # Or it could have another's files changed, by one that does as it says.
        is_owner = store.current(uow, project.id).globs.get(new.prefix)
        if is_owner and member.address not in (PERSON, OVERVIEW):
            raise Forbidden(
                f"The ownership file gives {new.prefix} files, so only {OVERVIEW} or the user can "
                "spawn it. Ask them, or choose another prefix."
            )
        specialist = roster.enlist(uow, member, new.prefix, above or overview, project)
    if new.agent and (agent := choose_adapter(uow.settings, new.agent).name) != specialist.agent:
        specialist.agent, specialist.model, specialist.effort = agent, None, None
    specialist.model, specialist.effort = (
        new.model or specialist.model,
        new.effort or specialist.effort,
    )
    specialist.role = new.role or specialist.role
    inherited = member.specialist.search_path if member.specialist else new.search_path
    specialist.search_path = inherited or specialist.search_path
    roster.announce(uow, specialist, member.actor)
    return specialist


def _task_of(specialist: Specialist, agent: str | None = None) -> NewTask:
    role = textwrap.shorten(specialist.role, 80, placeholder="…")
    return NewTask(
        project=specialist.project_id,
        title=f"{specialist.prefix} {role or 'specialist'}",
        agent=agent or specialist.agent,
        model=specialist.model,
        effort=specialist.effort,
        goal_mode=False,
    )


async def check(app: App, specialist: Specialist, agent: str | None = None) -> Checked:
    """Refuses now what would otherwise be a failed run."""
    present = specialist.run.agent if specialist.run else None
    return await check_new(app, _task_of(specialist, agent or present))


def start(
    uow: UnitOfWork,
    specialist: Specialist,
    checked: Checked,
    by: Actor,
    cause: Cause = Cause.RESUME,
) -> None:
    """Goes on with its task, or begins a new one from the base branch."""
    crew_task = specialist.crew_task
    if crew_task is None:
        crew_task = specialist.task = tasks.create_task(uow, CREW, _task_of(specialist))
        specialist.trespasses, specialist.refusals, specialist.context_hash = [], 0, None
        uow.session.flush()
        how = Start(search_path=specialist.search_path)
        begin(uow, CREW, crew_task, checked, how, kind=RunKind.SPECIALIST)
    elif crew_task.run and not tasks.has_live_run(crew_task):
        if is_being_landed(uow, specialist):
            raise Conflict(f"{specialist.prefix} is wrapping up. Start it again once that is over.")
        if crew_task.stage is Stage.DONE:
            tasks.reopen(uow, crew_task, by)
        relaunch(uow, by, crew_task.run, cause, checked.adapter.name)
    elif crew_task.run:
        relaunch(uow, by, crew_task.run, cause, checked.adapter.name)  # refuses a change of agent
    specialist.summoned_by = specialist.note = None
    roster.announce(uow, specialist, by)


def is_being_landed(uow: UnitOfWork, specialist: Specialist) -> bool:
    crew_task = specialist.crew_task
    return bool(
        crew_task
        and (specialist.wrap_up_by or crew_task.finish_request or under_way(uow, crew_task.id))
    )


async def rehydrate(app: App, actor: Actor, project: str | None, prefix: str) -> SpecialistOut:
    def known(uow: UnitOfWork) -> None:
        member = roster.identify(uow, actor, project, Capability.CREW_WRITE, Capability.RUNS_SPAWN)
        roster.commanded(uow, member, prefix)

    await app.db.read(known)
    return await spawn(app, actor, project, NewSpecialist(prefix=prefix))


def dehydrate(
    uow: UnitOfWork, actor: Actor, project: str | None, prefix: str | None
) -> SpecialistOut:
    """It is asked for its context document, and parked when that turn ends."""
    member = roster.identify(uow, actor, project, Capability.CREW_WRITE, Capability.RUNS_WRITE)
    specialist = roster.commanded(uow, member, prefix)
    if specialist.wrap_up_by:
        raise Conflict(f"{specialist.prefix} is wrapping up, and ends when that is over.")
    specialist.summoned_by = None
    if specialist.run and specialist.state is State.LIVE:
        part(uow, specialist, specialist.run, Parting.DEHYDRATE, member.actor)
    return views.view(uow, specialist)


def part(uow: UnitOfWork, specialist: Specialist, run: Run, why: Parting, by: Actor = CREW) -> None:
    specialist.parting = why
    # Not as the caller: a run may send itself no message.
    request_pause(uow, CREW if by.kind == "run" else by, run.id)
    roster.announce(uow, specialist, by)


def follow_run_end(uow: UnitOfWork, ended: RunEnded) -> None:
    run = uow.session.get_one(Run, ended.run_id)
    if (specialist := roster.of_run(uow, run)) is None:
        return
    if ended.outcome is not Outcome.INTERRUPTED:
        parting, specialist.parting = specialist.parting, None
        # The conversation is let go only for a document that was written in it.
        if parting and ended.outcome is Outcome.PARKED and context.was_written(uow.home, run):
            run.conversation_id = None
        if parting is Parting.REFRESH and ended.outcome is Outcome.PARKED:
            relaunch(uow, CREW, run, Cause.REFRESH)
        elif parting:
            delivery.summon_for_waiting(uow, specialist)
        elif ended.outcome is Outcome.COMPLETED:
            # Not for the mail that it was started for, or one that ignores it would start for ever.
            delivery.summon_for_waiting(uow, specialist, since=run.launch.started_at)
    roster.announce(uow, specialist)


def refuse_old_crew_task(uow: UnitOfWork, requested: LaunchRequested) -> None:
    run = uow.session.get_one(Run, requested.run_id)
    if run.kind is RunKind.SPECIALIST and roster.of_run(uow, run) is None:
        raise Conflict(
            f"Task {run.task_id} was a specialist's earlier task. Use `dalang crew spawn`."
        )


def dismiss(uow: UnitOfWork, actor: Actor, project: str | None, prefix: str) -> SpecialistOut:
    """Takes it out of the crew. Its branch, its mail and its context document are kept."""
    member = roster.identify(uow, actor, project)
    specialist = roster.get_specialist(uow, member.crew_id, prefix)
    if prefix == OVERVIEW:
        raise Forbidden(f"Every crew has an {OVERVIEW}. Dehydrate it instead.")
    if specialist.crew_task and specialist.crew_task.is_landed:
        tasks.close(uow, specialist.crew_task, actor)
    elif specialist.crew_task:
        tasks.cancel_task(uow, actor, specialist.crew_task.id)
    given = sa.select(Task).join(Assignment).where(Assignment.specialist_id == specialist.id)
    for task in uow.session.scalars(given.where(Task.stage == Stage.EXECUTING)).all():
        tasks.reopen(uow, task, actor, stage=Stage.BACKLOG)
    uow.session.execute(sa.delete(Assignment).filter_by(specialist_id=specialist.id))
    for each in roster.everyone(uow, member.crew_id):
        each.parent = specialist.parent if each.parent == prefix else each.parent
    claims.release_all(uow, specialist)
    shown = views.view(uow, specialist)
    roster.announce(uow, specialist, actor)
    uow.session.delete(specialist)
    return shown
