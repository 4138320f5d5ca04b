"""What `top` asks. A dialog stays open, with its text, until the server has taken that."""

import asyncio
from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.events import Key
from textual.screen import ModalScreen
from textual.widgets import Static, TextArea

from dalang.cli.inbox import Remedy
from dalang.cli.output import text
from dalang.core.errors import DalangError


class _Box(TextArea):
    async def _on_key(self, event: Key) -> None:
        if event.key in ("enter", "ctrl+j", "shift+enter"):
            event.stop()
            event.prevent_default()
            if event.key == "enter":
                await self.screen.run_action("send")
            else:
                self.insert("\n")


class Ask(ModalScreen[str | None]):
    """One text for each prompt. It ends with what `send` says of them, or None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close", "Close"),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
    ]
    AUTO_FOCUS = "_Box"

    def __init__(
        self, prompts: Sequence[Text], send: Callable[[list[str]], str], drafts: dict[str, str]
    ) -> None:
        """`drafts` keeps, by its prompt, what was typed into one that was closed."""
        super().__init__()
        self._prompts, self._send, self._drafts = prompts, send, drafts
        self._texts: list[str] = []

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            with VerticalScroll():
                yield Static(self._prompts[0], id="prompt")
            yield _Box(self._drafts.pop(self._prompts[0].plain, ""), highlight_cursor_line=False)
            yield Static("Enter sends, Ctrl+J adds a line, Esc closes.", id="hint", markup=False)

    def on_mount(self) -> None:
        (box := self.query_one(_Box)).move_cursor(box.document.end)

    def action_close(self) -> None:
        self._drafts[self._prompts[0].plain] = next(iter(self._texts), self.query_one(_Box).text)
        self.dismiss()

    def action_page(self, pages: int) -> None:
        scroll = self.query_one(VerticalScroll)
        scroll.scroll_relative(y=pages * scroll.size.height, animate=False)

    async def action_send(self) -> None:
        box = self.query_one(_Box)
        if not (typed := box.text.strip()):
            return
        self._texts.append(typed)
        if len(self._texts) == len(self._prompts):
            try:
                self.dismiss(await asyncio.to_thread(self._send, self._texts))
                return
            except DalangError as error:
                self.query_one("#hint", Static).update(text((error.message, "red")))
                typed, self._texts = self._texts[0], []
        box.text = "" if self._texts else typed
        box.move_cursor(box.document.end)
        self.query_one("#prompt", Static).update(self._prompts[len(self._texts)])


class Choose(ModalScreen[Remedy | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Close")]

    def __init__(self, prompt: Text, remedies: Sequence[Remedy]) -> None:
        super().__init__()
        self._prompt, self._remedies = prompt, {remedy.key: remedy for remedy in remedies}

    def compose(self) -> ComposeResult:
        keys = [(remedy.key, remedy.label) for remedy in self._remedies.values()]
        lines = (text((key, "cyan"), f"  {label}") for key, label in [*keys, ("Esc", "close")])
        with Vertical(classes="dialog"):
            with VerticalScroll():
                yield Static(self._prompt)
            yield Static(Text("\n").join(lines), id="keys")

    def on_key(self, event: Key) -> None:
        if remedy := self._remedies.get(event.key):
            event.stop()
            self.dismiss(remedy)
