"""The base of every table, and short ids that can be typed by any unique prefix."""

import secrets
from contextvars import ContextVar
from datetime import UTC, datetime
from enum import Enum
from typing import Any, ClassVar, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, InstrumentedAttribute, Mapped, Session, mapped_column
from sqlalchemy.sql.operators import custom_op

from dalang.core.errors import Conflict, NotFound

# No i, l, o or u, which are misread. Ten of these are 50 bits: unique across machines too.
_ID_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
#: Set for a request from a program, whose shortened id is a slip and must find nothing.
EXACT_IDS = ContextVar("exact ids", default=False)


def new_id() -> str:
    return "".join(secrets.choice(_ID_ALPHABET) for _ in range(10))


class UtcDateTime(sa.TypeDecorator[datetime]):
    """SQLite has no time zones: store UTC, and say so again on the way out."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        datetime: UtcDateTime,
        dict[str, Any]: sa.JSON(none_as_null=True),
        dict[str, str]: sa.JSON,
        list[str]: sa.JSON(none_as_null=True),
        list[dict[str, Any]]: sa.JSON,
        Enum: sa.Enum(
            Enum, native_enum=False, length=32, values_callable=lambda enum: [m.value for m in enum]
        ),
    }


class Identified(Base):
    """A row that people name by its id."""

    __abstract__ = True
    id: Mapped[str] = mapped_column(primary_key=True, default=new_id, sort_order=-1)


T = TypeVar("T")
R = TypeVar("R", bound=Identified)


def find(session: Session, model: type[R], prefix: str, *where: sa.ColumnElement[bool]) -> R:
    """The row with this id, or the only one whose id starts so."""
    noun, typed = model.__name__.lower(), typed_id(prefix)
    query = sa.select(model).where(names(typed, model.id), *where).order_by(model.id).limit(5)
    rows = session.scalars(query).all()
    if not rows:
        raise NotFound(f"No {noun} has the id {typed!r}.", code=f"{noun}_not_found")
    if len(rows) > 1 and rows[0].id != typed:
        raise ambiguous(noun, typed, [row.id for row in rows])
    return rows[0]


def typed_id(text: str) -> str:
    return text.strip().lower()[:100]


def names(typed: str, column: InstrumentedAttribute[Any]) -> sa.ColumnElement[bool]:
    """Whether what was typed is the id in this column, or may stand for it."""
    if EXACT_IDS.get() or not typed:
        return column == typed
    return sa.and_(column >= typed, column < typed + "\U0010ffff")


def ambiguous(noun: str, typed: str, ids: list[str]) -> Conflict:
    return Conflict(
        f"More than one {noun} starts with {typed!r}: {', '.join(ids)}. Type more of the id.",
        code="ambiguous_id",
    )


def has_model(name: str | None, kind: str, _parents: object) -> bool:
    """For Alembic: full-text tables are written by hand, and SQLite adds more beside each."""
    return not (kind == "table" and (name or "").startswith("fts_"))


def unindexed(column: InstrumentedAttribute[T] | sa.ColumnElement[T]) -> sa.ColumnElement[T]:
    """The column, in a form for which SQLite picks no index, so that it takes a better one."""
    return sa.UnaryExpression(column.expression, operator=custom_op("+"), type_=column.type)
