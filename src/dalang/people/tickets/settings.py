"""The `[tickets]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class TicketSettings(Section):
    table: ClassVar[str] = "tickets"
    login_only: ClassVar[bool] = True

    tries_per_hour: int = Field(
        10,
        ge=1,
        le=10_000,
        description="How often one network address may send a ticket in an hour. Refused tries "
        "count too.",
    )
    per_day: int = Field(
        200,
        ge=1,
        le=100_000,
        description="How many tickets one project's help center takes in a day.",
    )
    stored_mib: int = Field(
        1024,
        ge=0,
        le=10**7,
        description="The room for all attachments. Once it is full, only tickets without any are "
        "taken.",
    )
    poll_seconds: float = Field(
        300, ge=1, le=86_400, description="How often GitHub is asked for a project's issues."
    )
