"""Wrapping up: a specialist's branch goes through the merge queue, and then it exits."""

import asyncio
from contextlib import suppress

from dalang.agents.signals import TurnInterrupted
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import assignments, claims, context, roster, views
from dalang.crew.events import MailChanged, SpecialistChanged
from dalang.crew.mail import delivery
from dalang.crew.mail import service as mail
from dalang.crew.mail.models import Mail, MailState, Priority
from dalang.crew.models import Asker, Specialist, State
from dalang.crew.roster import CREW
from dalang.crew.schemas import SpecialistOut, WrapUp
from dalang.runs.messages import api as messages
from dalang.runs.runs.api import HookCall, Wanted, adapter_of, status
from dalang.work.landing import api as landings
from dalang.work.landing.api import UNTESTED, LandingState, latest, under_way
from dalang.work.tasks import api as tasks
from dalang.work.tasks.api import MarkDone, PhaseState, Stage, Task, mark_done

#: After this many refusals in one crew task, an agent is no longer sent back by itself.
MOST_REFUSALS = 3
_REQUEST = context.request_for("Your branch is about to land.")
_REFUSED = (LandingState.FAILED, LandingState.CONFLICT)


def wrap_up(
    uow: UnitOfWork, actor: Actor, project: str | None, prefix: str | None, how: WrapUp
) -> SpecialistOut:
    """An agent at work finishes its turn first. Asking again changes nothing."""
    needs = (Capability.GIT_OPERATE, Capability.TASKS_LIFECYCLE)
    member = roster.identify(uow, actor, project, *needs)
    specialist = roster.commanded(uow, member, prefix)
    crew_task, run = specialist.crew_task, specialist.run
    if specialist.state is State.UNSPAWNED:
        raise Conflict(f"{specialist.prefix} was never spawned, so it has nothing to wrap up.")
    if crew_task is None or run is None or specialist.wrap_up_by:
        return views.view(uow, specialist)
    assignments.include(uow, specialist, how.unfinished)
    specialist.wrap_up_by, specialist.note, specialist.summoned_by = member.asker, None, None
    if not under_way(uow, crew_task.id):
        tasks.reopen(uow, crew_task, actor)
        has_turns = adapter_of(uow.settings, run).has_turns and not specialist.parting
        if has_turns and specialist.state is State.LIVE and run.wanted is Wanted.RUNNING:
            crew_task.reported = dict.fromkeys(crew_task.phases, PhaseState.DONE.value)
            if member.specialist is not specialist:
                messages.enqueue(uow, run, _REQUEST)
            status.settle(uow, run)
        else:
            mark_done(uow, CREW, crew_task.id, MarkDone(confirm=True))
    roster.announce(uow, specialist, actor)
    return views.view(uow, specialist)


def follow(uow: UnitOfWork, specialist_id: str) -> None:
    """One step of a wrap-up, from how its task stands."""
    specialist = uow.session.get(Specialist, specialist_id)
    if specialist is None or specialist.wrap_up_by is None:
        return
    if (crew_task := specialist.crew_task) is None:
        has_landed = specialist.task is not None and specialist.task.is_landed
        claims.release_all(uow, specialist)
        mail.drop_notices(uow, specialist)
        _end(uow, specialist, None if has_landed else "Its task was cancelled.")
    elif crew_task.problem:
        _refuse(uow, specialist, crew_task, crew_task.problem)
    elif crew_task.finish_request:
        return
    elif crew_task.stage is not Stage.DONE:
        if specialist.state is not State.LIVE:
            _refuse(uow, specialist, crew_task, "Its run ended before its turn did.")
    elif (landing := latest(uow, crew_task)) is None:
        landings.enqueue(uow, CREW, crew_task, {"automatic": specialist.wrap_up_by is Asker.AGENT})
    elif landing.state in _REFUSED and not landing.repairing:
        _refuse(uow, specialist, crew_task, landing.reason or "It did not land.")
    elif landing.state is LandingState.LANDED:  # and it was given more to do meanwhile
        _go_on(uow, crew_task)
        _end(uow, specialist, None)


def yield_to_urgent(uow: UnitOfWork, changed: MailChanged) -> None:
    """Work that is broken off must not land, and the mail must not wait for the turn's end."""
    letter = uow.session.get_one(Mail, changed.mail_id)
    if letter.priority is not Priority.URGENT or letter.state is not MailState.WAITING:
        return
    specialist = roster.look_up(uow, letter.crew_id, letter.recipient)
    if letter.is_pushed and specialist and _call_off(uow, specialist, "Urgent mail"):
        body = "Urgent mail came first. Wrap up again once you have seen to that."
        mail.tell(uow, letter.crew_id, specialist.prefix, "Your wrap-up was called off", body)


def yield_to_escape(uow: UnitOfWork, call: HookCall) -> None:
    """A turn that a person broke off has no end to wait for."""
    is_escape = isinstance(call.report.signal, TurnInterrupted)
    if is_escape and (specialist := roster.of_run(uow, call.run)):
        _call_off(uow, specialist, "An interruption")


def _call_off(uow: UnitOfWork, specialist: Specialist, cause: str) -> bool:
    """False if there is no wrap-up, or its last turn is over."""
    if not (specialist.wrap_up_by and specialist.run):
        return False
    if (
        (crew_task := specialist.crew_task) is None
        or crew_task.stage is Stage.DONE
        or crew_task.finish_request
    ):
        return False
    for message in messages.unfinished(uow, specialist.run.id):
        if message.text == _REQUEST:
            messages.withdraw(uow, message)
    _go_on(uow, crew_task)
    _end(uow, specialist, f"{cause} called its wrap-up off.")
    return True


def _refuse(uow: UnitOfWork, specialist: Specialist, crew_task: Task, reason: str) -> None:
    if not (can_mend := not reason.startswith(UNTESTED)):
        reason = f"{reason.removesuffix('.')}: dalang crew wrap-up {specialist.prefix}"
    by_agent = specialist.wrap_up_by is Asker.AGENT
    specialist.refusals += 1
    _go_on(uow, crew_task)
    _end(uow, specialist, reason)
    is_there = by_agent or specialist.state is State.LIVE
    goes_back = can_mend and is_there and specialist.refusals <= MOST_REFUSALS
    advice = "Put that right, then wrap up again." if can_mend else "The user has been told."
    body = f"{reason}\n\nYour work is still in your worktree. {advice}"
    priority = Priority.NORMAL if goes_back else Priority.LOW
    mail.tell(
        uow, specialist.crew_id, specialist.prefix, "Your wrap-up was refused", body, priority
    )


def _go_on(uow: UnitOfWork, crew_task: Task) -> None:
    crew_task.problem = None
    tasks.reopen(uow, crew_task)
    if crew_task.run:
        status.set_complete(uow, crew_task.run, False)


def _end(uow: UnitOfWork, specialist: Specialist, refusal: str | None) -> None:
    specialist.wrap_up_by, specialist.note = None, refusal
    delivery.push(uow, specialist)
    delivery.summon_for_waiting(uow, specialist)
    roster.announce(uow, specialist)


async def outcome(
    app: App, actor: Actor, project: str | None, prefix: str, seconds: float
) -> SpecialistOut:
    """The specialist once its wrap-up or dehydration is over, or as it is when the time is up."""

    async def over() -> SpecialistOut | None:
        found = await app.db.read(views.show_specialist, actor, project, prefix)
        return None if found.wrapping_up or found.dehydrating else found

    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await app.events.until(over, lambda event: isinstance(event, SpecialistChanged))
    return await app.db.read(views.show_specialist, actor, project, prefix)
