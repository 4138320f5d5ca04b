from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, MappedColumn, mapped_column

from dalang.core.tables import Base, Identified
from dalang.system import ssh

DEFAULT_KEY = "id_ed25519"


class HostState(StrEnum):
    UNTRUSTED = "untrusted"
    OK = "ok"
    WARNING = "warning"
    UNREACHABLE = "unreachable"
    REFUSED = "refused"
    KEY_CHANGED = "key_changed"


class Host(Identified):
    __tablename__ = "hosts"

    name: Mapped[str]
    address: Mapped[str]
    port: Mapped[int]
    user: Mapped[str]
    created_at: Mapped[datetime]

    # The rest is what this machine knows, and never travels.
    #: The name of a file in the home's `ssh/`.
    key: Mapped[str] = mapped_column(default=DEFAULT_KEY)
    pinned_key: Mapped[str | None]
    #: What the server last showed, if that is not the pinned key.
    offered_key: Mapped[str | None]
    state: Mapped[HostState] = mapped_column(default=HostState.UNTRUSTED)
    detail: Mapped[str | None]
    system: Mapped[str | None]
    checked_at: Mapped[datetime | None]
    #: Of the last try, whether or not it gave an audit.
    audited_at: Mapped[datetime | None]

    @property
    def fingerprint(self) -> str | None:
        return self.pinned_key and ssh.fingerprint(self.pinned_key)

    @property
    def offered_fingerprint(self) -> str | None:
        return self.offered_key and ssh.fingerprint(self.offered_key)


def _host_key() -> MappedColumn[str]:
    return mapped_column(ForeignKey("hosts.id", ondelete="CASCADE"), index=True)


class Sample(Base):
    """One health check. A failed one has no figures."""

    __tablename__ = "host_samples"
    __table_args__ = (Index("ix_host_samples_in_order", "host_id", "time"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    host_id: Mapped[str] = mapped_column(ForeignKey("hosts.id", ondelete="CASCADE"))
    time: Mapped[datetime]
    load: Mapped[float | None]
    memory: Mapped[float | None]
    disk: Mapped[float | None]
    login_ms: Mapped[float | None]
    uptime_seconds: Mapped[float | None]


class HostAudit(Identified):
    __tablename__ = "host_audits"

    host_id: Mapped[str] = _host_key()
    time: Mapped[datetime]
    items: Mapped[list[dict[str, Any]]]


class HardeningState(StrEnum):
    APPLYING = "applying"
    APPLIED = "applied"
    ROLLED_BACK = "rolled_back"
    FAILED = "failed"


class Hardening(Identified):
    __tablename__ = "host_hardenings"

    host_id: Mapped[str] = _host_key()
    state: Mapped[HardeningState] = mapped_column(index=True)
    reason: Mapped[str | None]
    items: Mapped[list[str]]
    changes: Mapped[list[dict[str, Any]]]
    created_by: Mapped[str]
    created_at: Mapped[datetime]


class HostErrand(Base):
    """What an agent's run is to do on its host."""

    __tablename__ = "host_errands"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    prompt: Mapped[str]
    unattended: Mapped[bool]
