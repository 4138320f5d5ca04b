"""How often one network address may try something."""

import ipaddress
from collections import Counter, deque
from datetime import datetime, timedelta

from dalang.core.clock import Clock

#: Beyond this many, the oldest tries are forgotten, so that a flood cannot fill the memory.
_MOST_REMEMBERED = 100_000


class Throttle:
    def __init__(self, clock: Clock, window: timedelta) -> None:
        self._clock, self._window = clock, window
        self._tries: deque[tuple[datetime, str]] = deque()
        self._counts: Counter[str] = Counter()

    def admits(self, address: str, most: int) -> bool:
        """Counts the try, unless it is one too many."""
        now, caller = self._clock(), _caller(address)
        while self._tries and (
            self._tries[0][0] < now - self._window or len(self._tries) >= _MOST_REMEMBERED
        ):
            _, earlier = self._tries.popleft()
            self._counts[earlier] -= 1
            if not self._counts[earlier]:
                del self._counts[earlier]
        if self._counts[caller] >= most:
            return False
        self._tries.append((now, caller))
        self._counts[caller] += 1
        return True


def _caller(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address[:100]
    return str(parsed.ipv4_mapped or int(parsed) >> 64)
