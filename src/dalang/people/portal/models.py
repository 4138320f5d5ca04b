from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.base.accounts.api import User
from dalang.base.projects.api import Project, project_key
from dalang.core.tables import Base, Identified


class Grant(Identified):
    __tablename__ = "portal_grants"
    __table_args__ = (Index("ix_portal_grants_once", "user_id", "project_id", unique=True),)

    user_id: Mapped[str] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    project_id: Mapped[str] = project_key()
    created_at: Mapped[datetime]

    user: Mapped[User] = relationship(lazy="joined")


class Terms(Base):
    """What the clients of one project get. A project with no row has the defaults."""

    __tablename__ = "portal_terms"

    project_id: Mapped[str] = mapped_column(
        ForeignKey("projects.id", onupdate="CASCADE"), primary_key=True
    )
    #: Markdown files and folders of the base branch that a chat may read.
    documents: Mapped[list[str]]
    #: Chats a month. None: the setting's.
    brainstorms: Mapped[int | None]
    asks: Mapped[int | None]


class ChatKind(StrEnum):
    BRAINSTORM = "brainstorm"
    ASK = "ask"


class ExchangeState(StrEnum):
    WAITING = "waiting"
    ANSWERED = "answered"
    REFUSED = "refused"
    FAILED = "failed"


class Exchange(Identified):
    """A client's message, and what became of it."""

    __tablename__ = "portal_exchanges"

    chat_id: Mapped[str] = mapped_column(ForeignKey("portal_chats.id"), index=True)
    number: Mapped[int]
    #: None where the client asked for the draft.
    message: Mapped[str | None]
    state: Mapped[ExchangeState] = mapped_column(default=ExchangeState.WAITING, index=True)
    #: Only ever a reply that passed the screen.
    reply: Mapped[str] = mapped_column(default="")
    #: These two are for admins: why it was refused or failed, and the reply that was held back.
    cause: Mapped[str | None]
    withheld: Mapped[str | None]
    created_at: Mapped[datetime]


class DraftState(StrEnum):
    NEW = "new"
    ACCEPTED = "accepted"
    DECLINED = "declined"


class Draft(Base):
    """The PRD in which a brainstorm ended."""

    __tablename__ = "portal_drafts"

    chat_id: Mapped[str] = mapped_column(ForeignKey("portal_chats.id"), primary_key=True)
    title: Mapped[str]
    body: Mapped[str]
    state: Mapped[DraftState] = mapped_column(default=DraftState.NEW)
    task_id: Mapped[str | None]


class Chat(Identified):
    __tablename__ = "portal_chats"

    project_id: Mapped[str] = project_key()
    #: A chat outlives its client, so that its draft stays and it still counts.
    user_id: Mapped[str | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    email: Mapped[str]
    kind: Mapped[ChatKind]
    #: Whose quota it came out of, as `2027-01`.
    month: Mapped[str]
    title: Mapped[str]
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]

    project: Mapped[Project] = relationship(lazy="joined")
    draft: Mapped[Draft | None] = relationship(lazy="joined")
    exchanges: Mapped[list[Exchange]] = relationship(order_by=Exchange.number)

    @property
    def waiting(self) -> Exchange | None:
        return next((each for each in self.exchanges if each.state is ExchangeState.WAITING), None)
