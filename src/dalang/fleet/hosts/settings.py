"""The `[hosts]` table."""

from typing import ClassVar

from pydantic import Field

from dalang.core.settings import Section


class HostSettings(Section):
    table: ClassVar[str] = "hosts"
    login_only: ClassVar[bool] = True

    check_minutes: int = Field(
        5, ge=1, le=1440, description="Minutes between the health checks of a host."
    )
    audit_hours: int = Field(24, ge=1, le=8760, description="Hours between the audits of a host.")
    rollback_seconds: int = Field(
        60,
        ge=2,
        le=3600,
        description="Seconds after which a host undoes a hardening by itself, unless Dalang has "
        "got back in.",
    )
