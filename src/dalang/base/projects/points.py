from collections.abc import Callable

from dalang.core.plugins import Point
from dalang.core.settings import Settings

#: Raises if no agent has this name.
AGENT_CHECKS: Point[Callable[[Settings, str], object]] = Point("agent checks")
