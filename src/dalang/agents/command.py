"""Any program as an agent: it reads `DALANG_PROMPT_FILE`, works, and exits."""

import asyncio
from pathlib import Path

from dalang.agents.base import Adapter, Launch, LaunchRequest, Readiness
from dalang.agents.probe import find_program, not_found
from dalang.agents.session import (
    DRAFT,
    STARTING,
    Hold,
    LiveRun,
    Message,
    Progress,
    Session,
    Undeliverable,
)
from dalang.agents.terminal.keyboard import LONGEST_LINE
from dalang.agents.terminal.screen import pasteable
from dalang.agents.terminal.session import PastingSession
from dalang.core.crash import crash_point

# In seconds.
_START_UP = 3.5  # a program that cannot say when it is ready may discard its first input
_DEAF_AFTER_PASTE = 2.5  # some programs take an Enter soon after a paste as part of it

_LONG_LINE = (
    f"This program reads whole lines, and its terminal would cut one of over {LONGEST_LINE:,} "
    "bytes. Break the line, or send the path of a file."
)


class CommandAdapter(Adapter):
    kind = "command"

    async def probe(self, sandbox: Launch | None = None) -> Readiness:
        program = Path(self.command[0])
        if "/" in self.command[0] and not program.is_absolute():
            return Readiness(path=self.command[0])  # it is in the worktree, which is not made yet
        if path := find_program(self):
            return Readiness(path=path)
        return not_found(self, "Install it")

    async def prepare(self, request: LaunchRequest) -> Launch:
        chosen = {"DALANG_MODEL": request.model, "DALANG_EFFORT": request.effort}
        return Launch(self.command, {name: value for name, value in chosen.items() if value})

    def session(self, run: LiveRun) -> Session:
        return CommandSession(run)


class CommandSession(PastingSession):
    async def hold(self, message: Message, progress: Progress) -> Hold | None:
        if message.urgent:
            return None
        wait = _START_UP - self.since(self.run.started_at)
        if wait > 0 and not self.run.is_shell:
            return Hold(STARTING, wait)
        return Hold(DRAFT) if self.run.has_draft else None

    async def send(self, message: Message, progress: Progress) -> None:
        text = pasteable(message.text).removesuffix("\n")  # Enter ends the last line
        longest = max(map(len, text.encode().split(b"\n")))
        if longest > LONGEST_LINE and await self.keyboard.reads_lines():
            raise Undeliverable(_LONG_LINE)
        await self.keyboard.stage(f"enter-{message.id}", "\r")
        await self.paste(message, text, progress)

    async def submit(self, message: Message, progress: Progress, *, is_blocked: bool) -> None:
        """Nothing will acknowledge it, so a second Enter could not be told from a needed one."""
        if (enter := f"enter-{message.id}") in await self.keyboard.staged():
            if not await self.keyboard.reads_lines():
                await asyncio.sleep(_DEAF_AFTER_PASTE)
            await progress.entered()
            await self.keyboard.paste(enter, as_keys=True)
            crash_point("message.entered")
