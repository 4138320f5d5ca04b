from datetime import date, datetime
from enum import StrEnum
from typing import Annotated, Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Base, Identified

UserId = Annotated[str, mapped_column(ForeignKey("users.id", ondelete="CASCADE"))]


class ApplicationStatus(StrEnum):
    QUEUED = "queued"
    SUBMITTED = "submitted"  # the only one that uses quota
    FAILED = "failed"  # tried
    SKIPPED = "skipped"  # not tried
    DUPLICATE = "duplicate"


class Application(Identified):
    """Only a queued one is ever deleted, or the same job could be applied for twice."""

    __tablename__ = "job_applications"
    __table_args__ = (UniqueConstraint("user_id", "job_url"), Index(None, "user_id", "applied_at"))

    user_id: Mapped[UserId]
    portal: Mapped[str]
    job_title: Mapped[str]
    job_url: Mapped[str]
    company: Mapped[str]
    status: Mapped[ApplicationStatus]
    #: Set exactly when it is submitted.
    applied_at: Mapped[datetime | None]
    created_at: Mapped[datetime]


class JobPortal(Base):
    __tablename__ = "job_portals"

    slug: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    domain: Mapped[str]
    url: Mapped[str]
    marker_type: Mapped[str]
    marker_name: Mapped[str]
    marker_value: Mapped[str]
    enabled: Mapped[bool]
    sort_order: Mapped[int]


class LoginStatus(StrEnum):
    CONNECTED = "connected"
    DISCONNECTED = "disconnected"
    CONNECTING = "connecting"
    EXPIRED = "expired"


class PortalLogin(Base):
    __tablename__ = "job_portal_logins"

    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    portal: Mapped[str] = mapped_column(primary_key=True)
    status: Mapped[LoginStatus]
    display_name: Mapped[str | None]
    connected_at: Mapped[datetime | None]
    verified_at: Mapped[datetime | None]
    note: Mapped[str | None]


class SeekerProfile(Base):
    __tablename__ = "job_profiles"

    user_id: Mapped[UserId] = mapped_column(primary_key=True)
    content: Mapped[dict[str, Any]]


class DailyReport(Base):
    __tablename__ = "job_reports"
    __table_args__ = (Index(None, "user_id", "day"),)

    number: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[UserId]
    day: Mapped[date]
    content: Mapped[dict[str, Any]]
    created_at: Mapped[datetime]
