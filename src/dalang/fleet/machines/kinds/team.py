from collections.abc import Mapping
from datetime import date
from typing import Annotated

import sqlalchemy as sa
from pydantic import AwareDatetime, Field, FiniteFloat

from dalang.core.sync import SYNC, Shared, SyncedKind
from dalang.core.text_search import folded
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import ONE_LINE
from dalang.fleet.machines.arrivals import insert_rows
from dalang.fleet.machines.events import CardsArrived
from dalang.people.team.api import (
    Card,
    CardChanged,
    Column,
    Member,
    MemberChanged,
    delete_card,
    remove_member,
)
from dalang.work.tasks.api import Prose, Title


class Place(Shared):
    column: Column
    position: FiniteFloat


class SharedCard(Shared):
    title: Title
    body: Prose
    #: One field, since a position means nothing in another column.
    place: Place
    project_id: str | None
    assignee: str | None
    start_date: date | None
    due_date: date | None
    task_id: str | None
    author: Title
    created_at: AwareDatetime


class SharedMember(Shared):
    name: Annotated[str, Field(max_length=300), ONE_LINE]


_PLAIN = [name for name in SharedCard.model_fields if name != "place"]


def _read_card(uow: UnitOfWork, key: str) -> SharedCard | None:
    card = uow.session.info["card being merged"] = uow.session.get(Card, key)  # as for a task
    if card is None:
        return None
    plain = {name: getattr(card, name) for name in _PLAIN}
    return SharedCard.model_construct(place=Place.model_validate(card), **plain)


def _write_card(uow: UnitOfWork, key: str, shared: SharedCard) -> None:
    card = uow.session.get(Card, key) or Card(id=key)
    for name in _PLAIN:
        setattr(card, name, getattr(shared, name))
    card.column, card.position = shared.place.column, shared.place.position
    card.updated_at, card.searchable = uow.now, folded(key, card.title, card.body)
    uow.add(card)
    uow.record(CardChanged(card_id=key, fields=["synced"], project_id=card.project_id), SYNC)


def _add_cards(uow: UnitOfWork, new: Mapping[str, SharedCard]) -> None:
    rows = [
        {name: getattr(shared, name) for name in _PLAIN}
        | {"id": key, "column": shared.place.column, "position": shared.place.position}
        | {"updated_at": uow.now, "searchable": folded(key, shared.title, shared.body)}
        for key, shared in new.items()
    ]
    insert_rows(uow, Card, rows)
    uow.record(CardsArrived(count=len(rows)), SYNC)


def _delete_card(uow: UnitOfWork, key: str) -> None:
    delete_card(uow, SYNC, key)


def _read_member(uow: UnitOfWork, email: str) -> SharedMember | None:
    member = uow.session.get(Member, email)
    return SharedMember.model_construct(name=member.name) if member else None


def _write_member(uow: UnitOfWork, email: str, shared: SharedMember) -> None:
    uow.add(uow.session.merge(Member(email=email, name=shared.name)))
    uow.record(MemberChanged(email=email), SYNC)


def _delete_member(uow: UnitOfWork, email: str) -> None:
    remove_member(uow, SYNC, email)


CARDS = SyncedKind(
    "card",
    SharedCard,
    lambda uow: uow.session.scalars(sa.select(Card.id)),
    lambda event: event.data.get("card_id"),
    _read_card,
    _write_card,
    _delete_card,
    references={"project_id": "project", "assignee": "member", "task_id": "task"},
    add_many=_add_cards,
)
MEMBERS = SyncedKind(
    "member",
    SharedMember,
    lambda uow: uow.session.scalars(sa.select(Member.email)),
    lambda event: event.data["email"] if event.type == MemberChanged.type else None,
    _read_member,
    _write_member,
    _delete_member,
    key_pattern=r"[^\sA-Z\x00]{3,254}",
)
