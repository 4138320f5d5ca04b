"""The reconciler that types a run's oldest unfinished message: one paste, then Enter."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from dalang.agents.base import InputBox
from dalang.core.actors import SYSTEM
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.errors import Conflict
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages import first_prompt, menus, service
from dalang.runs.messages.events import MessageChanged
from dalang.runs.messages.keyboard import LONGEST_LINE, Keyboard, pasteable
from dalang.runs.messages.models import UNFINISHED, Message, MessageState
from dalang.runs.messages.points import HOLDS
from dalang.runs.runs import agents, status
from dalang.runs.runs.events import DraftChanged, RunEnded, RunStatusChanged
from dalang.runs.runs.models import Cause, Process, RunKind, RunStatus, Wanted
from dalang.runs.runs.service import get_run, relaunch
from dalang.system.tmux import PaneNotFound

# All in seconds.
_START_UP = 3.5  # a program that cannot say when it is ready may discard its first input
_DEAF_AFTER_PASTE = 2.5  # some programs take an Enter soon after a paste as part of it
_BETWEEN_ENTERS = 0.7
_REPAINT = 0.5  # by then the screen shows what a person has typed
_STALE, _STILL = 8, 2  # text that no viewer typed is waited for, and then must not be changing
_TURN_END = 3  # how long an interrupted agent may take to say that its turn is over
_PATIENCE = 20  # how long an agent at rest may take to acknowledge

_STARTING = "The run is starting."
_INTERRUPTING = "The agent's turn is being interrupted."
_NO_PROCESS = "The run has no process now. This will be delivered when it goes on."
_DRAFT = "There is unsent text in the run's input box."
_NO_BOX = "The agent is not showing its input box."
_UNACKNOWLEDGED = "The agent did not acknowledge this. Look at its terminal."
_LONG_LINE = (
    f"This program reads whole lines, and its terminal would cut one of over {LONGEST_LINE:,} "
    "bytes. Break the line, or send the path of a file."
)


@dataclass(frozen=True)
class _Hold:
    reason: str
    look_again: float | None = None  # None where an event will tell


async def _deliver(app: App, run_id: str) -> float | None:
    def oldest(uow: UnitOfWork) -> tuple[Message, str | None] | None:
        for message in service.unfinished(uow, run_id):
            reasons = (hold(uow, message.run) for hold in uow.plugins.get(HOLDS))
            return message, next(filter(None, reasons), None)
        return None

    if (found := await app.db.read(oldest)) is None:
        return None
    try:
        return await _Delivery(app, *found).advance()
    except PaneNotFound:
        return None  # the run's end will wake us


class _Delivery:
    """One step for one message, from a copy of its row and of its run's."""

    def __init__(self, app: App, message: Message, blocked: str | None) -> None:
        self.app, self.message, self.run, self.blocked = app, message, message.run, blocked
        self.adapter = agents.adapter_of(app.settings, self.run)
        self.keyboard = Keyboard(app.home, self.run.id)
        self.text_buffer, self.enter_buffer = f"text-{message.id}", f"enter-{message.id}"
        self.lead_in = ""

    async def advance(self) -> float | None:
        if self.run.process is Process.ENDED:
            try:
                await self.app.db.write(_wake_or_hold, self.run.id)
            except Conflict as refusal:
                await self.app.db.write(service.fail_unfinished, self.run.id, refusal.message)
            return None
        if self.run.wanted is not Wanted.RUNNING:
            return None
        if self.message.state is MessageState.SENDING:
            staged = await self.keyboard.staged()
            if self.text_buffer not in staged:
                has_hooks = self.adapter.has_hooks
                return await (self._enter_until_taken() if has_hooks else self._enter_once(staged))
        if hold := await self._hold():
            await self._set(MessageState.HELD, hold.reason)
            return hold.look_again
        await self._paste()
        return 0

    async def _hold(self) -> _Hold | None:
        if self.run.process is Process.PENDING or not self.run.acknowledged:
            return _Hold(_STARTING)
        if first_prompt.is_untyped(self.app.home, self.run):
            return _Hold(_STARTING, self._soon())
        if self.blocked:
            return _Hold(self.blocked, self._soon())
        if self.adapter.has_hooks:
            return await self._hold_for_input_box() or await self._interrupt()
        if self.message.urgent:
            return None
        wait = _START_UP - self._since(self.run.launch.started_at)
        if wait > 0 and self.run.kind is not RunKind.SHELL:
            return _Hold(_STARTING, wait)
        return _Hold(_DRAFT) if self.run.draft else None

    async def _hold_for_input_box(self) -> _Hold | None:
        screen = await self.keyboard.screen()
        if await menus.close_needless(self.app, self.adapter, self.run.id, screen):
            return _Hold(_NO_BOX, self._soon())
        box = self.adapter.input_box(screen)
        if box is InputBox.FILLED and self.message.interrupted_at and not self.run.draft:
            self.lead_in = "\n\n"  # our Esc put the last prompt back, so it is sent again with this
            return None
        if box is InputBox.FILLED and self.adapter.set_aside_key and await self._may_set_aside():
            await self.keyboard.press(self.adapter.set_aside_key)
            await asyncio.sleep(_REPAINT)
            box = await self._input_box()
        elif box is InputBox.EMPTY and self.run.draft:
            await asyncio.sleep(_REPAINT)
            box = await self._input_box()
        if box is InputBox.FILLED:
            return _Hold(_DRAFT, max(self._soon(), _REPAINT))
        if box is InputBox.UNSEEN and not self.message.urgent:
            return _Hold(_NO_BOX, self._soon())
        if self.run.draft:  # the keys that raised it were erased, or went to a dialog
            await self.app.db.write(
                lambda uow: status.set_draft(uow, get_run(uow, self.run.id), False)
            )
        return None

    async def _interrupt(self) -> _Hold | None:
        if not (self.message.interrupts and self.run.busy):
            return None
        if self.message.interrupted_at:
            if (left := _TURN_END - self._since(self.message.interrupted_at)) > 0:
                return _Hold(_INTERRUPTING, left)
            if not await self.app.db.read(self._went_on_with_its_queue):
                return None
        if await self._note(interrupted_at=self.app.clock()):
            await self.keyboard.press("Escape")
        return _Hold(_INTERRUPTING, _REPAINT)

    def _went_on_with_its_queue(self, uow: UnitOfWork) -> bool:
        """Esc starts a new turn for a message that the CLI took in during the old one."""
        taken = sa.exists().where(
            Message.run_id == self.run.id,
            Message.state == MessageState.DELIVERED,
            Message.state_since > self.run.status_since,
        )
        is_recent = self._since(self.message.created_at) < _PATIENCE
        return is_recent and bool(uow.session.scalar(sa.select(taken)))

    async def _may_set_aside(self) -> bool:
        """On "send now", or if the text is nobody's: Esc can put a prompt back in the box."""
        if self.message.urgent:
            return True
        held_long = self.message.reason == _DRAFT and self._since(self.message.state_since) > _STALE
        if self.run.draft or not held_long or not self.adapter.restores_draft:
            return False
        before = await self.keyboard.screen()
        await asyncio.sleep(_STILL)
        return await self.keyboard.screen() == before

    async def _paste(self) -> None:
        text = self.adapter.as_plain_words(pasteable(self.message.text))
        if not self.adapter.has_hooks:
            text = text.removesuffix("\n")  # Enter ends the last line
            longest = max(map(len, text.encode().split(b"\n")))
            if longest > LONGEST_LINE and await self.keyboard.reads_lines():
                await self._set(MessageState.FAILED, _LONG_LINE)
                return
            await self.keyboard.stage(self.enter_buffer, "\r")
        await self.keyboard.stage(self.text_buffer, self.lead_in + text)
        crash_point("message.staged")
        if not await self._set(MessageState.SENDING):
            await self.keyboard.discard(self.text_buffer)  # it was cancelled meanwhile
            return
        crash_point("message.sending")
        await self.keyboard.paste(self.text_buffer)
        crash_point("message.pasted")

    async def _enter_once(self, staged: list[str]) -> None:
        """Nothing will acknowledge it, so a second Enter could not be told from a needed one."""
        if self.enter_buffer in staged:
            if not await self.keyboard.reads_lines():
                await asyncio.sleep(_DEAF_AFTER_PASTE)
            await self._note(entered_at=self.app.clock())
            await self.keyboard.paste(self.enter_buffer, as_keys=True)
            crash_point("message.entered")
        await self._set(MessageState.SENT)

    async def _enter_until_taken(self) -> float | None:
        message, at_rest = self.message, not self.run.busy and not self.blocked
        waited = self._since(max(message.state_since, self.run.status_since))
        if at_rest and waited > _PATIENCE:
            await self._set(MessageState.SENT, _UNACKNOWLEDGED)
            return None
        if message.left_box:
            return _PATIENCE - waited if at_rest else None
        box = await self._input_box()
        if box is InputBox.EMPTY and message.entered_at:
            await self._note(left_box=True)
        elif self._may_press_enter(box) and await self._note(entered_at=self.app.clock()):
            await self.keyboard.press("Enter")
            crash_point("message.entered")
        return self._soon()

    def _may_press_enter(self, box: InputBox) -> bool:
        """In a dialog Enter means yes, and after our own text has gone it would send a draft."""
        if self.blocked or box is InputBox.EMPTY:
            return False
        if self.message.entered_at is None:
            return box is InputBox.FILLED or self.message.urgent
        due = self._since(self.message.entered_at) >= _BETWEEN_ENTERS
        return due and box is InputBox.FILLED and not self.run.draft

    async def _input_box(self) -> InputBox:
        return self.adapter.input_box(await self.keyboard.screen())

    def _since(self, moment: datetime | None) -> float:
        return (self.app.clock() - moment).total_seconds() if moment else 0

    def _soon(self) -> float:
        """No event tells of a repaint, so look again: at once at first, then ever more rarely."""
        return min(max(self._since(self.message.state_since) / 4, 0.03), 5)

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
        """False in the same cases as `_set`. No key may follow then: it would be a stray one."""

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
