"""A card's place in its column. Moving one writes one row, however long the column is."""

from typing import Any

import sqlalchemy as sa

from dalang.core.unit_of_work import UnitOfWork
from dalang.people.team.events import CardChanged
from dalang.people.team.models import Card, Column
from dalang.people.team.views import IN_ORDER


def position_beneath(uow: UnitOfWork, card_id: str, column: Column, above: Card | None) -> float:
    """Next beneath `above`, or at the column's top."""
    others = sa.select(Card.position).where(Card.column == column, Card.id != card_id)
    if above is None:
        return (uow.session.scalar(others.order_by(*IN_ORDER).limit(1)) or 0) - 1
    lower = others.where(sa.tuple_(*IN_ORDER) > (above.position, above.id))
    below = uow.session.scalar(lower.order_by(*IN_ORDER).limit(1))
    if below is None:
        return above.position + 1
    if above.position < (middle := (above.position + below) / 2) < below:
        return middle
    _renumber(uow, column)  # the gap has been halved until no number is left in it
    uow.session.refresh(above)
    return above.position + 0.5


def _renumber(uow: UnitOfWork, column: Column) -> None:
    ids = uow.session.scalars(sa.select(Card.id).filter_by(column=column).order_by(*IN_ORDER))
    positions: list[dict[str, Any]] = [
        {"id": card_id, "position": number} for number, card_id in enumerate(ids)
    ]
    uow.session.execute(sa.update(Card), positions)
    for each in positions:  # so that other machines get the same order
        uow.record(CardChanged(card_id=each["id"], fields=["position"]))
