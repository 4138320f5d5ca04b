"""The `[tokens]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class TokenSettings(Section):
    table: ClassVar[str] = "tokens"
    login_only: ClassVar[bool] = True

    enabled: bool = Field(
        True,
        description="The master switch. While it is off, no token from `dalang token add` works.",
    )
