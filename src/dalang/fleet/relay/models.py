from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from dalang.base.accounts.api import Made


class RelayGrant(Made):
    """What one other machine may do here. It is never synced."""

    __tablename__ = "relay_grants"

    machine: Mapped[str] = mapped_column(primary_key=True)
    capabilities: Mapped[list[str]]
    #: Whether that machine collects this server's log.
    logs: Mapped[bool]
    granted_at: Mapped[datetime]

    def describe(self) -> str:
        return f"the grant to {self.machine}"
