from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dalang.core.plugins import Point
from dalang.core.settings import Settings


@dataclass(frozen=True)
class Service:
    """A use of the assistant. The first that is on supplies the default prompts."""

    name: str
    is_on: Callable[[Settings], bool]
    scope_prompt: Path
    daily_prompt: Path


SERVICES: Point[Service] = Point("the assistant's services")
