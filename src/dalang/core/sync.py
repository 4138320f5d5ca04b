"""How a feature has its rows shared between machines. `fleet/machines` does the rest."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from dalang.core.actors import Actor
from dalang.core.events import LoggedEvent
from dalang.core.plugins import Point
from dalang.core.unit_of_work import UnitOfWork

#: Record the events of `write` and `delete` as this actor, so that they are not sent back.
SYNC = Actor("system", "sync", "sync", is_admin=True)


class Shared(BaseModel):
    """The fields of a row that travel, each merged by itself. They come from another machine,
    so give them the limits of an `Input`. Those of a newer version are passed on untouched.
    """

    model_config = ConfigDict(from_attributes=True, defer_build=True)


S = TypeVar("S", bound=Shared)


@dataclass(frozen=True)
class SyncedKind(Generic[S]):
    name: str
    fields: type[S]
    #: Of every row there is. A key is the same on every machine: an id, a name or an email.
    keys: Callable[[UnitOfWork], Iterable[str]]
    #: The key of the row that an event may have changed.
    touched: Callable[[LoggedEvent], str | None]
    #: None if the row is deleted, or never was.
    read: Callable[[UnitOfWork, str], S | None]
    #: Makes or changes the row. It must start nothing that this machine has not agreed to.
    write: Callable[[UnitOfWork, str, S], None]
    delete: Callable[[UnitOfWork, str], None]
    #: Fields that hold keys of another kind. While such a row is missing, `write` gets no key.
    references: Mapping[str, str] = field(default_factory=dict)
    #: The one of those without whose row this one is not written at all.
    parent: str | None = None
    #: Fields that only one machine may change, and whether that is this one.
    owned: Callable[[UnitOfWork, str], Mapping[str, bool]] = lambda uow, key: {}
    #: Inserts many rows that are new here, faster than `write` would. Their references exist.
    add_many: Callable[[UnitOfWork, Mapping[str, S]], None] | None = None
    #: What a key that arrives must look like.
    key_pattern: str = r"[0-9a-z]{10}"


SYNCED_KINDS: Point[SyncedKind[Any]] = Point("synced kinds")
