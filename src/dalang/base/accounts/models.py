from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.core.tables import Base, Identified


class Role(StrEnum):
    ADMIN = "admin"
    CLIENT = "client"
    USER = "user"


class User(Identified):
    __tablename__ = "users"

    email: Mapped[str] = mapped_column(unique=True)
    role: Mapped[Role]
    #: Empty for one whom another application signs in.
    password_hash: Mapped[str]
    disabled: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_at: Mapped[datetime]


class Made(Base):
    """Access that an admin handed out. It works only while its makers are admins: see `makers`."""

    __abstract__ = True
    #: Emails by user id: its maker, then the makers of the token that they made it with.
    #: Empty for the owner of the home. None if the audit log had forgotten who it was.
    makers: Mapped[dict[str, str] | None]
    #: Names by id: the API token that it was made with, then those that that one was made with.
    made_with: Mapped[dict[str, str] | None]

    @property
    def made_by(self) -> str | None:
        return None if self.makers is None else next(iter(self.makers.values()), "owner")

    def describe(self) -> str | None:
        """For telling an admin that it has stopped. None if that is not worth telling."""
        raise NotImplementedError


class TokenKind(StrEnum):
    LINK = "link"  # traded once for a session
    SESSION = "session"
    API = "api"


class Token(Identified, Made):
    """Any credential that we hand out. Only its hash is stored."""

    __tablename__ = "tokens"

    kind: Mapped[TokenKind]
    #: Of a session, its browser's user agent.
    name: Mapped[str]
    secret_hash: Mapped[str] = mapped_column(unique=True)
    #: None stands for the owner of the home.
    user_id: Mapped[str | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    #: None gives the user's whole role.
    capabilities: Mapped[list[str] | None]
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime | None]
    #: To the minute.
    last_used_at: Mapped[datetime | None]
    #: Of a session, where it was opened from.
    address: Mapped[str | None]
    #: Of a link, the session or token that asked for it.
    asked_by: Mapped[str | None]

    user: Mapped[User | None] = relationship(lazy="joined")

    @property
    def email(self) -> str | None:
        return self.user.email if self.user else None

    def describe(self) -> str | None:
        return f"the token {self.name}" if self.kind is TokenKind.API else None
