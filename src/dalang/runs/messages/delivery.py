"""The reconciler that gives a run's oldest unfinished message to its session."""

from datetime import datetime

import sqlalchemy as sa

from dalang.agents.session import STARTING, Hold, SessionEnded, Undeliverable
from dalang.core.actors import SYSTEM
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages import first_prompt, service
from dalang.runs.messages.events import MessageChanged
from dalang.runs.messages.models import UNFINISHED, Message, MessageState
from dalang.runs.messages.points import HOLDS
from dalang.runs.runs.api import (
    Cause,
    DraftChanged,
    Process,
    RunEnded,
    RunStatus,
    RunStatusChanged,
    Wanted,
    get_run,
    relaunch,
    session_of,
    status,
)

# All in seconds.
_AFTER_INTERRUPT = 0.5
_TURN_END = 3  # how long an interrupted agent may take to say that its turn is over
_PATIENCE = 20  # how long an agent at rest may take to acknowledge

_INTERRUPTING = "The agent's turn is being interrupted."
_NO_PROCESS = "The run has no process now. This will be delivered when it goes on."
_UNACKNOWLEDGED = "The agent did not acknowledge this. Look at its terminal."


async def _deliver(app: App, run_id: str) -> float | None:
    def oldest(uow: UnitOfWork) -> tuple[Message, str | None] | None:
        for message in service.unfinished(uow, run_id):
            reasons = (hold(uow, message.run) for hold in uow.plugins.get(HOLDS))
            return message, next(filter(None, reasons), None)
        return None

    if (found := await app.db.read(oldest)) is None or _comes_with_launch(found[0]):
        return None
    try:
        return await _Delivery(app, *found).advance()
    except SessionEnded:
        return None  # the run's end will wake us


def _comes_with_launch(message: Message) -> bool:
    return message.is_the_prompt and message.run.process is not Process.ENDED


class _Delivery:
    """One step for one message, from a copy of its row and of its run's. It is a `Progress`."""

    def __init__(self, app: App, message: Message, blocked: str | None) -> None:
        self.app, self.message, self.run, self.blocked = app, message, message.run, blocked
        self.session = session_of(app, self.run)

    async def advance(self) -> float | None:
        if self.run.process is Process.ENDED:
            try:
                await self.app.db.write(_wake_or_hold, self.run.id)
            except Conflict as refusal:
                await self.app.db.write(service.fail_unfinished, self.run.id, refusal.message)
            return None
        if self.run.wanted is not Wanted.RUNNING:
            return None
        if self.message.state is MessageState.SENDING and await self.session.has_sent(self.message):
            return await self._submit()
        if hold := await self._hold():
            await self._set(MessageState.HELD, hold.reason)
            return hold.look_again
        try:
            await self.session.send(self.message, self)
        except Undeliverable as refusal:
            await self._set(MessageState.FAILED, refusal.message)
        return 0

    async def _hold(self) -> Hold | None:
        if self.run.process is Process.PENDING or not self.run.acknowledged:
            return Hold(STARTING)
        if first_prompt.is_unsent(self.app.home, self.run):
            return Hold(STARTING, self.session.soon(self.message))
        if self.blocked:
            return Hold(self.blocked, self.session.soon(self.message))
        return await self.session.hold(self.message, self) or await self._interrupt()

    async def _interrupt(self) -> Hold | None:
        if not (self.message.interrupts and self.run.has_turns and self.run.busy):
            return None
        if self.message.interrupted_at:
            if (left := _TURN_END - self.session.since(self.message.interrupted_at)) > 0:
                return Hold(_INTERRUPTING, left)
            if not await self.app.db.read(self._went_on_with_its_queue):
                return None
        if await self._note(interrupted_at=self.app.clock()):
            await self.session.interrupt()
        return Hold(_INTERRUPTING, _AFTER_INTERRUPT)

    def _went_on_with_its_queue(self, uow: UnitOfWork) -> bool:
        """An interrupt starts a new turn for a message that the CLI took in during the old one."""
        taken = sa.exists().where(
            Message.run_id == self.run.id,
            Message.state == MessageState.DELIVERED,
            Message.state_since > self.run.status_since,
        )
        is_recent = self.session.since(self.message.created_at) < _PATIENCE
        return is_recent and bool(uow.session.scalar(sa.select(taken)))

    async def _submit(self) -> float | None:
        message, is_blocked = self.message, bool(self.blocked)
        if not self.run.has_turns:  # nothing will acknowledge it
            await self.session.submit(message, self, is_blocked=is_blocked)
            await self._set(MessageState.SENT)
            return None
        at_rest = not self.run.busy and not is_blocked
        waited = self.session.since(max(message.state_since, self.run.status_since))
        if at_rest and waited > _PATIENCE:
            await self._set(MessageState.SENT, _UNACKNOWLEDGED)
            return None
        if message.left_box:
            return _PATIENCE - waited if at_rest else None
        await self.session.submit(message, self, is_blocked=is_blocked)
        return self.session.soon(message)

    async def previous(self) -> Message | None:
        delivered = sa.select(Message).filter_by(run_id=self.run.id, state=MessageState.DELIVERED)
        last = delivered.order_by(Message.position.desc()).limit(1)
        return await self.app.db.read(lambda uow: uow.session.scalar(last))

    async def sending(self) -> bool:
        return await self._set(MessageState.SENDING)

    async def entered(self) -> bool:
        return await self._note(entered_at=self.app.clock())

    async def handed_over(self) -> None:
        await self._note(left_box=True)

    async def draft_gone(self) -> None:
        await self.app.db.write(lambda uow: status.set_draft(uow, get_run(uow, self.run.id), False))

    async def _set(self, state: MessageState, reason: str | None = None) -> bool:
        """False if the message was finished, or its process ended, since we read the row."""
        if (self.message.state, self.message.reason) == (state, reason):
            return True

        def change(uow: UnitOfWork) -> bool:
            if row := self._current(uow):
                service.set_state(uow, row, state, reason)
            return row is not None

        return await self.app.db.write(change)

    async def _note(
        self,
        *,
        entered_at: datetime | None = None,
        interrupted_at: datetime | None = None,
        left_box: bool = False,
    ) -> bool:
        """False in the same cases as `_set`."""

        def change(uow: UnitOfWork) -> bool:
            if row := self._current(uow):
                row.entered_at, row.left_box = entered_at or row.entered_at, left_box
                row.interrupted_at = interrupted_at or row.interrupted_at
            return row is not None

        return await self.app.db.write(change)

    def _current(self, uow: UnitOfWork) -> Message | None:
        row = uow.session.get(Message, self.message.id)
        if row is None or row.state not in UNFINISHED or row.run.process is Process.ENDED:
            return None
        return row if row.run.launch_id == self.run.launch_id else None


def _wake_or_hold(uow: UnitOfWork, run_id: str) -> None:
    run, messages = get_run(uow, run_id), service.unfinished(uow, run_id)
    # A pause holds what was sent before it. Parking for having finished does not.
    due = run.complete or any(message.wakes for message in messages)
    if messages and due and run.status is RunStatus.PARKED:
        relaunch(uow, SYSTEM, run, Cause.MESSAGE)
    for message in messages:
        message.wakes = False
        if run.process is Process.ENDED:
            service.set_state(uow, message, MessageState.HELD, _NO_PROCESS)


RECONCILER = Reconciler(
    "messages",
    lambda uow: uow.session.scalars(
        sa.select(Message.run_id).where(service.IS_UNFINISHED).distinct()
    ),
    _deliver,
    [
        wake_on(kind, lambda event: event.run_id)
        for kind in (MessageChanged, RunStatusChanged, DraftChanged, RunEnded)
    ],
)
