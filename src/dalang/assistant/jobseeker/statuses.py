from enum import StrEnum
from typing import TypeVar

from dalang.core.errors import InvalidInput

S = TypeVar("S", bound=StrEnum)


def status_among(typed: str, *allowed: S) -> S:
    """Not left to a schema, since clients rely on this error's code."""
    for status in allowed:
        if status == typed:
            return status
    raise InvalidInput(f"status must be one of: {', '.join(allowed)}.", code="invalid_status")
