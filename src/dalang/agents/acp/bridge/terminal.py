"""The run's pane: the conversation, and below it a line to type in."""

import re
import sys
from collections.abc import Callable

from prompt_toolkit import PromptSession
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.key_binding.bindings.named_commands import get_by_name
from prompt_toolkit.output.vt100 import Vt100_Output

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
BOLD, DIM, RED = "1", "2", "31"
HINT = "Enter sends a message, Alt+Enter begins a new line, and Ctrl+C breaks off a turn."


class Terminal:
    def __init__(self) -> None:
        output = Vt100_Output.from_pty(sys.stdout, enable_bell=False)
        output.enable_cpr = False  # the answer would be stale once we have printed
        self._input = PromptSession[str]("> ", output=output, erase_when_done=True)
        self._unfinished = ""

    def show(self, text: str, style: str = "") -> None:
        """Line by line. An agent's words never move the cursor or reach the terminal's settings."""
        text = _CONTROLS.sub("", text)
        if style:  # whole lines of ours, which pass the agent's unfinished one
            lines, ended, _ = text.rpartition("\n")
        else:
            lines, ended, self._unfinished = (self._unfinished + text).rpartition("\n")
        if not ended:
            return
        if (app := self._input.app).is_running:
            app.renderer.erase()
            app.invalidate()
        sys.stdout.buffer.write(
            (f"\x1b[{style}m{lines}\x1b[0m\n" if style else f"{lines}\n").encode()
        )
        sys.stdout.buffer.flush()

    async def read(self, take: Callable[[str], None], interrupt: Callable[[], None]) -> None:
        """As one prompt that never ends, so that no key arrives while the terminal is cooked."""
        keys = KeyBindings()

        @keys.add("enter")
        def send(event: KeyPressEvent) -> None:
            text = event.current_buffer.text
            event.current_buffer.reset(append_to_history=True)
            take(text.encode(errors="replace").decode().strip())

        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        keys.add("c-c")(lambda _: interrupt())
        keys.add("c-d")(get_by_name("delete-char"))  # and not the end of input
        await self._input.prompt_async(
            key_bindings=keys, handle_sigint=False, set_exception_handler=False
        )


PANE = Terminal()
show = PANE.show
