from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.core.tables import Identified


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


class TokenKind(StrEnum):
    LINK = "link"  # traded once for a session
    SESSION = "session"
    API = "api"


class Token(Identified):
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

    user: Mapped[User | None] = relationship(lazy="joined")

    @property
    def email(self) -> str | None:
        return self.user.email if self.user else None
