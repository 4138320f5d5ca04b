"""Talk to the bridge by files in its launch's inbox, which stay, so that none is sent twice."""

import time
from pathlib import Path

from dalang.agents.acp.wire import INTERRUPT
from dalang.agents.session import Hold, Message, Progress, Session
from dalang.core.crash import crash_point
from dalang.core.home import write_private


def inbox_of(run_folder: Path, launch_id: str) -> Path:
    return run_folder / f"{launch_id}.inbox"


class AcpSession(Session):
    """The protocol takes no prompt during a turn, so the bridge keeps a message until its end."""

    @property
    def _inbox(self) -> Path:
        return inbox_of(self.app.home.runs / self.run.id, self.run.launch_id)

    async def hold(self, message: Message, progress: Progress) -> Hold | None:
        return None

    async def send(self, message: Message, progress: Progress) -> None:
        if await progress.sending() and await progress.entered():
            crash_point("message.sending")
            self._post(message.id, message.text)
            crash_point("message.entered")

    async def has_sent(self, message: Message) -> bool:
        return any(self._inbox.glob(f"[0-9]*-{message.id}"))

    async def submit(self, message: Message, progress: Progress, *, is_blocked: bool) -> None:
        await progress.handed_over()

    async def interrupt(self) -> None:
        self._post(INTERRUPT, "")

    def _post(self, name: str, text: str) -> None:
        write_private(self._inbox / f"{time.time_ns():020}-{name}", text)
