"""Talk to a CLI through its pane: one paste, then Enter, with a look at the screen before each."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress

from dalang.agents.session import (
    DRAFT,
    Answered,
    Blockage,
    Hold,
    LiveRun,
    Message,
    Progress,
    Session,
)
from dalang.agents.signals import Dialog, PermissionAsked
from dalang.agents.terminal.first_prompt import BETWEEN_ENTERS, FirstPrompt
from dalang.agents.terminal.keyboard import Keyboard
from dalang.agents.terminal.screen import InputBox, Tui, as_plain_words, letters, plain_lines
from dalang.core.crash import crash_point
from dalang.system.watch import watch

# All in seconds.
_REPAINT = 0.5  # by then the screen shows what a person has typed
_STALE, _STILL = 8, 2  # text that no viewer typed is waited for, and then must not be changing
_AFTER_A_KEY = 0.1
_PROMPT_HOOKS = 30  # how long a CLI waits for the hooks of a prompt

_LOOKS_AFTER_A_KEY, _LINES_SHOWN = 20, 25
_NO_BOX = "The agent is not showing its input box."
_BEHIND = "The agent is still taking in the message before this one."


class PastingSession(Session):
    """Of any program that takes its messages from its terminal."""

    @property
    def keyboard(self) -> Keyboard:
        return Keyboard(self.app.home, self.run.id)

    async def has_sent(self, message: Message) -> bool:
        return f"text-{message.id}" not in await self.keyboard.staged()

    async def paste(self, message: Message, text: str, progress: Progress) -> None:
        await self.keyboard.stage(buffer := f"text-{message.id}", text)
        crash_point("message.staged")
        if not await progress.sending():
            await self.keyboard.discard(buffer)
            return
        crash_point("message.sending")
        await self.keyboard.paste(buffer)
        crash_point("message.pasted")


class TerminalSession(PastingSession):
    def __init__(self, run: LiveRun, tui: Tui) -> None:
        super().__init__(run)
        self._tui, self._lead_in = tui, ""

    async def send_first_prompt(self) -> float | None:
        return await FirstPrompt(self.run, self._tui, self.keyboard).step()

    async def hold(self, message: Message, progress: Progress) -> Hold | None:
        if await self._could_overtake(await progress.previous()):
            return Hold(_BEHIND, self.soon(message))
        screen = await self.keyboard.screen()
        if self._tui.shows_needless_menu(screen):
            await self.close_needless_menu()
            return Hold(_NO_BOX, self.soon(message))
        box = self._tui.input_box(screen)
        if box is InputBox.FILLED and message.interrupted_at and not self.run.has_draft:
            self._lead_in = "\n\n"  # our Esc put the last prompt back, so it goes again with this
            return None
        if box is InputBox.FILLED and await self._may_set_aside(message):
            await self.keyboard.press(self._tui.set_aside_key)
            await asyncio.sleep(_REPAINT)
            box = await self._input_box()
        elif box is InputBox.EMPTY and self.run.has_draft:
            await asyncio.sleep(_REPAINT)
            box = await self._input_box()
        if box is InputBox.FILLED:
            return Hold(DRAFT, max(self.soon(message), _REPAINT))
        if box is InputBox.UNSEEN and not message.urgent:
            return Hold(_NO_BOX, self.soon(message))
        if self.run.has_draft:  # the keys that raised it were erased, or went to a dialog
            await progress.draft_gone()
        return None

    async def _could_overtake(self, previous: Message | None) -> bool:
        if not (previous and previous.entered_at and self.run.transcript):
            return False
        if self.since(previous.entered_at) > min(_PROMPT_HOOKS, self.since(self.run.started_at)):
            return False
        typed = as_plain_words(previous.text)
        return await asyncio.to_thread(
            self._tui.is_pending, self.run.transcript, typed, previous.entered_at
        )

    async def _may_set_aside(self, message: Message) -> bool:
        """On "send now", or if the text is nobody's: Esc can put a prompt back in the box."""
        if message.urgent:
            return True
        held_long = message.reason == DRAFT and self.since(message.state_since) > _STALE
        if self.run.has_draft or not held_long or not self._tui.restores_draft:
            return False
        before = await self.keyboard.screen()
        await asyncio.sleep(_STILL)
        return await self.keyboard.screen() == before

    async def send(self, message: Message, progress: Progress) -> None:
        await self.paste(message, self._lead_in + as_plain_words(message.text), progress)

    async def submit(self, message: Message, progress: Progress, *, is_blocked: bool) -> None:
        """In a dialog Enter means yes, and after our own text has gone it would send a draft."""
        box = await self._input_box()
        if box is InputBox.EMPTY:
            if message.entered_at:
                await progress.handed_over()
        elif not is_blocked and self._is_enter_due(message, box) and await progress.entered():
            await self.keyboard.press("Enter")
            crash_point("message.entered")

    def _is_enter_due(self, message: Message, box: InputBox) -> bool:
        if message.entered_at is None:
            return box is InputBox.FILLED or message.urgent
        due = self.since(message.entered_at) >= BETWEEN_ENTERS
        return due and box is InputBox.FILLED and not self.run.has_draft

    async def _input_box(self) -> InputBox:
        return self._tui.input_box(await self.keyboard.screen())

    async def interrupt(self) -> None:
        await self.keyboard.press("Escape")

    async def answer(
        self, question_id: str, queued: Callable[[], Awaitable[Mapping[str, Dialog]]], allow: bool
    ) -> Answered:
        async def is_showing() -> bool:
            screen = await self.keyboard.screen()
            # Read after the screen: a dialog's hook comes first, so none that shows is missing.
            dialogs = await queued()
            found = self._tui.showing_dialog(screen, list(dialogs.values()))
            return found is not None and list(dialogs)[found] == question_id

        if not await is_showing():
            return Answered.NO_DIALOG if await self.in_dialog() is False else Answered.NOT_SHOWN
        await self.keyboard.press(self._tui.dialog_key(allow=allow))
        crash_point("question.key_pressed")
        for _ in range(_LOOKS_AFTER_A_KEY):
            await asyncio.sleep(_AFTER_A_KEY)
            if not await is_showing():
                return Answered.TAKEN
        return Answered.IGNORED

    async def in_dialog(self) -> bool | None:
        return self._tui.in_dialog(self.run.conversation_id, await self.keyboard.screen())

    async def blockage(self, known: Mapping[str, Dialog]) -> Blockage | None:
        tui, screen = self._tui, await self.keyboard.screen()
        lines = [line.rstrip() for line in plain_lines(screen) if line.strip()]
        if not lines or tui.input_box(screen) is not InputBox.UNSEEN:
            return None
        text, dialogs = "\n".join(lines[-_LINES_SHOWN:]), list(known.values())
        found = tui.showing_dialog(screen, dialogs)
        its_id = None if found is None or _is_other(dialogs[found], text) else list(known)[found]
        return Blockage(
            text,
            screen,
            is_dialog=bool(tui.in_dialog(self.run.conversation_id, screen)),
            is_needless=tui.shows_needless_menu(screen),
            question_id=its_id,
        )

    async def close_needless_menu(self) -> None:
        """Callers take turns, since a second Escape opens another menu."""
        async with self.app.lock("menu", self.run.id):
            if self._tui.shows_needless_menu(await self.keyboard.screen()):
                await self.keyboard.press("Escape")
                await asyncio.sleep(_REPAINT)

    def is_idle(self) -> bool:
        return self._tui.is_idle(self.run.conversation_id)

    @contextmanager
    def watching(self, changed: Callable[[], None]) -> Iterator[None]:
        with ExitStack() as stack:
            if folder := self._tui.state_folder:
                with suppress(OSError):  # at the kernel's limit, hooks and the safety pass tell
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                    stack.enter_context(closing(watch([folder], lambda _: changed())))
            yield


def _is_other(dialog: Dialog, shown: str) -> bool:
    """A command that was allowed may be running, and have raised a dialog of its own."""
    if isinstance(dialog, PermissionAsked) and dialog.tool == "Bash":
        return letters(dialog.subject[:40]) not in letters(shown)
    return False
