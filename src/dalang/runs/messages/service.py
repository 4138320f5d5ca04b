"""Storing messages and following their state. `delivery` does the typing."""

import sqlalchemy as sa

from dalang.agents.signals import PromptSubmitted
from dalang.core.actors import SYSTEM, Actor, Capability
from dalang.core.errors import Conflict, InvalidInput, TooManyRequests
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.runs.messages import exchanges
from dalang.runs.messages.events import MessageChanged
from dalang.runs.messages.models import UNFINISHED, Message, MessageState
from dalang.runs.messages.schemas import MessageOut
from dalang.runs.runs.api import (
    Cause,
    HookCall,
    Outcome,
    Process,
    Run,
    RunEnded,
    RunKind,
    RunStatus,
    Wanted,
    get_run,
    readable_run,
    relaunch,
    status,
)

MOST_UNFINISHED = 100
IS_UNFINISHED = Message.state.in_(UNFINISHED)


def send_message(uow: UnitOfWork, actor: Actor, run_id: str, text: str) -> MessageOut:
    """Store it for delivery. A parked run is started again to receive it."""
    actor.require(Capability.RUNS_WRITE)
    run = get_run(uow, run_id)
    actor.require(*run.capabilities_needed)
    parked = run.wanted is Wanted.PARKED or run.status is RunStatus.PARKED
    if parked or run.kind is RunKind.SHELL:  # either way, the message starts a program
        actor.require(Capability.RUNS_SPAWN)
    if not text.strip():
        raise InvalidInput("The message is empty. Type some text.")
    if run.is_over:
        raise Conflict(
            f"Run {run.id} has ended. Start it again with `dalang run resume {run.id}`, then send "
            "the message.",
            code="run_ended",
        )
    if len(unfinished(uow, run.id)) >= MOST_UNFINISHED:
        raise TooManyRequests(
            f"Run {run.id} already has {MOST_UNFINISHED} messages on their way. Wait for them, or "
            "cancel some."
        )
    message = enqueue(uow, run, text, actor)
    if parked and run.process is Process.ENDED:
        relaunch(uow, actor, run, Cause.MESSAGE)
    else:
        message.wakes = parked
    return MessageOut.model_validate(message)


def enqueue(uow: UnitOfWork, run: Run, text: str, by: Actor = SYSTEM) -> Message:
    """For other features, which have made their own checks. `by` a run, it may be refused."""
    if by.kind == "run":
        exchanges.admit(uow, get_run(uow, by.id), run)
    last = sa.select(sa.func.max(Message.position)).where(Message.run_id == run.id)
    message = Message(
        run=run,
        position=(uow.session.scalar(last) or 0) + 1,
        text=text,
        sender=str(by),
        state=MessageState.QUEUED,
        created_at=uow.now,
        state_since=uow.now,
    )
    _announce(uow, uow.add(message), by)
    return message


def list_messages(uow: UnitOfWork, actor: Actor, run_id: str, paging: Paging) -> Page[MessageOut]:
    run = readable_run(uow, actor, run_id)
    query = sa.select(Message).where(Message.run_id == run.id).order_by(Message.position.desc())
    return uow.page(query, paging).map(MessageOut.model_validate)


def show_message(uow: UnitOfWork, actor: Actor, run_id: str, message_id: str) -> MessageOut:
    return MessageOut.model_validate(_find(uow, readable_run(uow, actor, run_id), message_id))


def send_now(uow: UnitOfWork, actor: Actor, run_id: str, message_id: str) -> MessageOut:
    """Stop waiting for a draft. Older messages still go first, and as urgently."""
    message = _find(uow, get_run(uow, run_id), message_id)
    if message.state not in UNFINISHED:
        raise Conflict(f"Message {message.id} is not waiting: its state is {message.state}.")
    for earlier in unfinished(uow, message.run_id):
        earlier.urgent |= earlier.position <= message.position
    _announce(uow, message, actor)
    return MessageOut.model_validate(message)


def cancel_message(uow: UnitOfWork, actor: Actor, run_id: str, message_id: str) -> MessageOut:
    message = _find(uow, get_run(uow, run_id), message_id)
    if not withdraw(uow, message, actor):
        raise Conflict(f"It is too late to cancel message {message.id}: it is {message.state}.")
    return MessageOut.model_validate(message)


def withdraw(uow: UnitOfWork, message: Message, by: Actor = SYSTEM) -> bool:
    """Cancel a message unless its typing has begun. Says whether it is cancelled now."""
    if message.state in (MessageState.QUEUED, MessageState.HELD):
        set_state(uow, message, MessageState.CANCELLED, by=by)
    return message.state is MessageState.CANCELLED


def unfinished(uow: UnitOfWork, run_id: str) -> list[Message]:
    query = sa.select(Message).where(Message.run_id == run_id, IS_UNFINISHED)
    return list(uow.session.scalars(query.order_by(Message.position)))


def is_outstanding(uow: UnitOfWork, run: Run) -> bool:
    return bool(unfinished(uow, run.id))


def was_ours(uow: UnitOfWork, call: HookCall) -> bool:
    """Whether this hook's prompt was a message, and not something typed in the terminal."""
    ours = sa.exists().where(Message.run_id == call.run.id, Message.receipt == call.delivery_id)
    return bool(uow.session.scalar(sa.select(ours)))


def set_state(
    uow: UnitOfWork,
    message: Message,
    state: MessageState,
    reason: str | None = None,
    *,
    by: Actor = SYSTEM,
) -> None:
    if (message.state, message.reason) == (state, reason):
        return
    message.state, message.reason, message.state_since = state, reason, uow.now
    _announce(uow, message, by)
    if state not in UNFINISHED:
        status.settle(uow, message.run)


def take_acknowledgement(uow: UnitOfWork, call: HookCall) -> None:
    if not isinstance(signal := call.report.signal, PromptSubmitted):
        return
    for message in unfinished(uow, call.run.id)[:1]:
        if message.state is MessageState.SENDING and call.adapter.hooks.acknowledges(
            signal.text, message.text, was_interrupted=message.interrupted_at is not None
        ):
            message.receipt = call.delivery_id
            set_state(uow, message, MessageState.DELIVERED)


def follow_run_end(uow: UnitOfWork, ended: RunEnded) -> None:
    """What the process did not acknowledge waits for the next one, if there can be one."""
    returns = ended.outcome in (Outcome.INTERRUPTED, Outcome.PARKED)
    for message in unfinished(uow, ended.run_id):
        if returns and message.state is MessageState.SENDING:
            message.entered_at, message.left_box = None, False
            set_state(uow, message, MessageState.QUEUED)
        elif not returns and message.entered_at:  # it may well have ended because of the message
            set_state(uow, message, MessageState.SENT)
        elif not returns:
            set_state(uow, message, MessageState.FAILED, "The run ended before it took this.")


def fail_unfinished(uow: UnitOfWork, run_id: str, reason: str) -> None:
    for message in unfinished(uow, run_id):
        set_state(uow, message, MessageState.FAILED, reason)


def _find(uow: UnitOfWork, run: Run, message_id: str) -> Message:
    return find(uow.session, Message, message_id, Message.run_id == run.id)


def _announce(uow: UnitOfWork, message: Message, by: Actor) -> None:
    changed = MessageChanged(
        message_id=message.id, state=message.state, reason=message.reason, **message.run.subjects()
    )
    uow.record(changed, by)
