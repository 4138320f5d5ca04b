from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from dalang.core.tables import Identified


class Role(StrEnum):
    ADMIN = "admin"
    CLIENT = "client"
    USER = "user"


class User(Identified):
    __tablename__ = "users"

    email: Mapped[str] = mapped_column(unique=True)
    role: Mapped[Role]
    password_hash: Mapped[str]
    created_at: Mapped[datetime]


class TokenKind(StrEnum):
    LINK = "link"  # traded once for a session
    SESSION = "session"
    API = "api"


class Token(Identified):
    """Any credential that we hand out. Only its hash is stored."""

    __tablename__ = "tokens"

    kind: Mapped[TokenKind]
    name: Mapped[str]
    secret_hash: Mapped[str] = mapped_column(unique=True)
    #: None stands for the owner of the home.
    user_id: Mapped[str | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    #: None gives the user's whole role.
    capabilities: Mapped[list[str] | None]
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime | None]
