"""A time zone's name, as a person or a browser gives it."""

from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field

from dalang.core.validation import ONE_LINE


def checked_zone(typed: str) -> str:
    if zone := _zones().get(typed.lower().replace(" ", "_")):
        return zone
    raise ValueError("is not a time zone; use a name such as Asia/Jakarta or UTC")


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


Zone = Annotated[str, Field(max_length=100), ONE_LINE, AfterValidator(checked_zone)]
