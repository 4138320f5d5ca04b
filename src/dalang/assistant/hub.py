"""The embedded broker: each user's channel, with its recent history, in memory."""

import asyncio
import json
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from dalang.assistant.events import Announced
from dalang.core.app import App
from dalang.core.events import Event
from dalang.core.tables import new_id

HISTORY_SIZE, HISTORY_SECONDS = 500, 900

Json = dict[str, Any]


class Channel:
    """As in Centrifugo, its whole history expires once nothing has been published for a while."""

    def __init__(self) -> None:
        self.epoch, self.offset = new_id(), 0
        self.published_at = asyncio.get_running_loop().time()
        #: Publications as JSON, which is a fraction of their size as objects.
        self.history: deque[str] = deque(maxlen=HISTORY_SIZE)
        #: By client id.
        self.listeners: dict[str, Callable[[str], None]] = {}

    def since(self, offset: int) -> list[str]:
        missed = self.offset - offset
        return list(self.history)[-missed:] if missed > 0 else []

    def can_recover(self, epoch: str, offset: int) -> bool:
        return epoch == self.epoch and 0 <= self.offset - offset <= len(self.history)


class Hub:
    def __init__(self, app: App) -> None:
        self._channels: dict[str, Channel] = {}
        self._for_life = ExitStack()
        self._for_life.enter_context(app.events.listening(self._on_event))

    def channel(self, user_id: str) -> Channel:
        if user_id not in self._channels:
            self._channels[user_id] = Channel()
            self._expire(user_id)
        return self._channels[user_id]

    def publish(self, user_id: str, data: Json) -> None:
        channel = self.channel(user_id)
        channel.offset += 1
        channel.published_at = asyncio.get_running_loop().time()
        publication = json.dumps({"data": data, "offset": channel.offset})
        channel.history.append(publication)
        for listener in channel.listeners.values():
            listener(publication)

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Announced) and not event.is_stored:
            for data in event.publications:
                self.publish(event.user_id, data)

    def _expire(self, user_id: str) -> None:
        loop, channel = asyncio.get_running_loop(), self._channels[user_id]
        if (left := channel.published_at + HISTORY_SECONDS - loop.time()) <= 0:
            channel.history.clear()
            if not channel.listeners:
                del self._channels[user_id]
                return
            left = HISTORY_SECONDS
        loop.call_later(left, self._expire, user_id)
