"""What a turn has said so far, published as it comes."""

import asyncio
import re
import time
from collections import deque
from collections.abc import Callable, Iterable

from dalang.assistant.hub import Json
from dalang.assistant.keys import MACHINE_TOKEN_PREFIX
from dalang.assistant.marker import START, MarkerFilter, Question
from dalang.assistant.realtime import event
from dalang.assistant.schemas import Activity

# Deltas this close together are joined; more so in a long answer, or it would outrun the history.
_SHORT_PAUSE, _LONG_PAUSE, _QUICK_DELTAS = 0.03, 0.25, 300
_ACTIVITIES_KEPT, _LONGEST_LABEL = 100, 300


class Narration:
    def __init__(
        self, run_id: str, publish: Callable[[Json], None], secrets: Iterable[str]
    ) -> None:
        self._run_id, self._publish = run_id, publish
        self._secrets = [rf"{MACHINE_TOKEN_PREFIX}[\w-]+", *map(re.escape, filter(None, secrets))]
        self._filter = MarkerFilter()
        self._published: list[str] = []
        self._unsent = ""
        self._pause: asyncio.TimerHandle | None = None
        self._paused_until = 0.0
        self.activities: deque[Json] = deque(maxlen=_ACTIVITIES_KEPT)

    @property
    def text(self) -> str:
        return "".join(self._published)

    @property
    def question(self) -> Question | None:
        return self._filter.question

    def say(self, piece: str) -> None:
        self._unsent += self._filter.feed(piece)
        if self._pause or not self._unsent:
            return
        if (left := self._paused_until - time.monotonic()) > 0:
            self._pause = asyncio.get_running_loop().call_later(left, self._send_and_pause)
        else:
            self._send_and_pause()

    def act(self, activity: Activity) -> None:
        """A label is often a command line, which may carry the machine's token."""
        self._send()
        label = re.sub("|".join(self._secrets), "…", activity.label).partition(START)[0]
        fields = activity.model_dump() | {"label": label}
        self.activities.append({name: text[:_LONGEST_LABEL] for name, text in fields.items()})
        self._publish(event("agent.activity", self._run_id, **self.activities[-1]))

    def close(self) -> None:
        if self._pause:
            self._pause.cancel()
        self._unsent += self._filter.close()
        self._send()

    def _send_and_pause(self) -> None:
        self._send()
        seconds = _SHORT_PAUSE if len(self._published) < _QUICK_DELTAS else _LONG_PAUSE
        self._pause, self._paused_until = None, time.monotonic() + seconds

    def _send(self) -> None:
        if self._unsent:
            self._published.append(self._unsent)
            self._publish(event("agent.text_delta", self._run_id, delta=self._unsent))
            self._unsent = ""
