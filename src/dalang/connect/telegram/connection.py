"""The one client that polling and sending share, and what is known of it."""

import asyncio
from dataclasses import dataclass, field

from dalang.connect.telegram.client import Client
from dalang.connect.telegram.settings import TelegramSettings
from dalang.core.app import App
from dalang.core.settings import Settings


@dataclass(frozen=True)
class Address:
    token: str = field(repr=False)
    api_url: str

    @property
    def bot(self) -> str:
        """The same after its token is replaced."""
        return f"{self.token.partition(':')[0]} at {self.api_url}"


def address(settings: Settings) -> Address | None:
    ours = settings.of(TelegramSettings)
    return Address(ours.bot_token, ours.api_url) if ours.bot_token else None


async def connect(to: Address) -> Client:
    """A client of the caller's own, to close."""
    return await asyncio.to_thread(Client, to.token, to.api_url)  # it loads certificates


class Connection:
    def __init__(self, app: App) -> None:
        self._app = app
        self._open: tuple[Address, Client, asyncio.Task[None]] | None = None
        self.bot_name: str | None = None
        self.problem: str | None = None
        #: Who last wrote without being allowed to, so that a new user can find their id.
        self.stranger: tuple[int, str] | None = None

    async def client(self, to: Address) -> Client:
        async with self._app.lock("telegram connection"):
            if self._open is None or self._open[0] != to:
                self.close()
                client = await connect(to)
                self._open = to, client, self._app.spawn(_close_at_the_end(client))
            return self._open[1]

    def close(self) -> None:
        if self._open:
            self._open[2].cancel()
        self._open = self.bot_name = None


async def _close_at_the_end(client: Client) -> None:
    try:
        await asyncio.Event().wait()
    finally:
        await client.close()
