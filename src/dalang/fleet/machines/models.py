from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from dalang.base.accounts.api import Made
from dalang.core.errors import Conflict
from dalang.core.tables import Base, new_id
from dalang.core.unit_of_work import UnitOfWork

#: In `work_for`: every machine of the hub.
ANYONE = "*"
#: Held while the membership or the hub's credentials change.
LOCK = "membership"


class LinkState(StrEnum):
    DOWN = "down"
    #: Connected, and up to date with the hub.
    UP = "up"
    #: Up for a whole lease, so a machine that has not been heard is really gone.
    SETTLED = "settled"


class Membership(Base):
    """This machine's place at a hub. A machine that is alone has no row."""

    __tablename__ = "memberships"

    name: Mapped[str] = mapped_column(primary_key=True)
    #: Tells this machine from another that was given the same name.
    instance: Mapped[str] = mapped_column(default=new_id)
    urls: Mapped[list[str]]
    sealed_password: Mapped[str]
    #: The certificate to trust, in place of the system's.
    certificate: Mapped[str | None]
    #: The name in it, where that is not the address's.
    tls_name: Mapped[str | None]
    # These four are set where this machine runs the hub.
    hub_host: Mapped[str | None]
    hub_port: Mapped[int | None]
    hub_address: Mapped[str | None]
    sealed_hub_key: Mapped[str | None]
    #: The machine that makes the hub's buckets chooses these two. The others learn the first.
    lease_seconds: Mapped[int]
    replicas: Mapped[int] = mapped_column(default=1)

    link: Mapped[LinkState] = mapped_column(default=LinkState.DOWN)
    #: Why the link is down.
    problem: Mapped[str | None]
    #: Tells the hub's store from one that was made anew.
    store: Mapped[str | None]
    #: The last revision that was taken in.
    pulled: Mapped[int] = mapped_column(default=0)
    #: The last event whose change is in the outbox. None: every row is yet to be looked at.
    pushed: Mapped[int | None]

    # What this machine has agreed to. No other machine can change it.
    shares: Mapped[list[str]] = mapped_column(default=list)
    work_for: Mapped[list[str]] = mapped_column(default=list)
    labels: Mapped[list[str]] = mapped_column(default=list)

    @property
    def runs_hub(self) -> bool:
        return self.hub_port is not None

    @property
    def connected(self) -> bool:
        return self.link is not LinkState.DOWN

    def works_for(self, machine: str) -> bool:
        return machine in self.work_for or ANYONE in self.work_for


def membership(uow: UnitOfWork) -> Membership | None:
    """Looked up once in a transaction, since every event of a task asks."""
    if "membership" not in uow.session.info:
        uow.session.info["membership"] = uow.session.query(Membership).first()
    found: Membership | None = uow.session.info["membership"]
    return found


def require_member(uow: UnitOfWork) -> Membership:
    if member := membership(uow):
        return member
    raise Conflict(
        "This machine is alone. Start a hub with `dalang hub start`, or join one with "
        "`dalang machine join`.",
        code="no_hub",
    )


class Invitation(Made):
    """A credential of the hub that this machine runs."""

    __tablename__ = "machine_invitations"

    name: Mapped[str] = mapped_column(primary_key=True)
    sealed_password: Mapped[str]
    created_at: Mapped[datetime]

    def describe(self) -> str:
        return f"the invitation of the machine {self.name}"


class Peer(Base):
    """What another machine last said of itself."""

    __tablename__ = "machine_peers"

    name: Mapped[str] = mapped_column(primary_key=True)
    online: Mapped[bool]
    #: When it came or went.
    since: Mapped[datetime]
    heartbeat: Mapped[dict[str, Any]]


class SyncedRecord(Base):
    """What this machine and the hub last agreed on, for one row."""

    __tablename__ = "synced_records"
    __table_args__ = (
        Index("ix_synced_records_outbox", "kind", sqlite_where=text("in_outbox = 1")),
        Index("ix_synced_records_awaits", "awaits", sqlite_where=text("awaits IS NOT NULL")),
        Index("ix_synced_records_held", "kind", sqlite_where=text("held IS NOT NULL")),
        Index("ix_synced_records_stuck", "kind", sqlite_where=text("problem IS NOT NULL")),
    )

    kind: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    #: The hub's, and 0 if it has none.
    revision: Mapped[int] = mapped_column(default=0)
    #: The hub's version that the row was last brought up to.
    version: Mapped[dict[str, Any] | None]
    #: The row as it read then. Whatever differs from this is an edit made here.
    seen: Mapped[dict[str, Any] | None]
    #: What was sent without an answer yet, so that its echo is not taken for a clash.
    sent: Mapped[dict[str, Any] | None]
    #: A newer version that could not be written yet.
    held: Mapped[dict[str, Any] | None]
    #: `kind:key` of a row that it refers to and that has not come. Empty after a `problem`.
    awaits: Mapped[str | None]
    problem: Mapped[str | None]
    #: The hub has lost `version`, or has an older one.
    hub_is_behind: Mapped[bool] = mapped_column(default=False)
    #: The machine whose edit a deletion here has beaten.
    overrules: Mapped[str | None]
    in_outbox: Mapped[bool] = mapped_column(default=False)


class Offer(Base):
    """A machine's word that exactly this text of a task is its own to have run."""

    __tablename__ = "task_offers"

    task_id: Mapped[str] = mapped_column(primary_key=True)
    machine: Mapped[str] = mapped_column(primary_key=True)
    #: None: it was withdrawn.
    digest: Mapped[str | None]
    lands: Mapped[bool]
    #: It is this machine's, and the hub has yet to get it.
    unsent: Mapped[bool] = mapped_column(default=False, index=True)


class AcceptedOffer(Base):
    """The task may launch here because of `work_for`, and not on the word of anyone here."""

    __tablename__ = "accepted_offers"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    digest: Mapped[str]


class Claim(Base):
    """A copy of the hub's word on who has a task."""

    __tablename__ = "task_claims"

    task_id: Mapped[str] = mapped_column(primary_key=True)
    revision: Mapped[int]
    #: None: it was let go before it started.
    machine: Mapped[str | None]
    #: Work is under way, which another machine should go on with if this one is gone.
    active: Mapped[bool] = mapped_column(index=True)
    #: The machine that a person has sent it to.
    moving_to: Mapped[str | None]
    #: Encrypts its work on origin. A machine that is revoked learns no later task's.
    sealed_key: Mapped[str | None]
    changed_at: Mapped[datetime]


class Lease(Base):
    """A task whose work this machine does, for as long as no other has claimed it."""

    __tablename__ = "task_leases"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    #: The commit of the fencing ref that it last pushed, and what that says.
    link: Mapped[str | None]
    fencing_ref: Mapped[dict[str, Any] | None] = mapped_column("baton")
    #: The hub and origin have yet to hear of something. Each change gives it a new value.
    due: Mapped[str | None] = mapped_column(index=True)
