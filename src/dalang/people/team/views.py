"""Finding and showing cards."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from dalang.base.projects.api import get_project
from dalang.core.tables import find
from dalang.core.text_search import has_words
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.people.team.models import Card, Column
from dalang.people.team.schemas import (
    CARDS_IN_A_COLUMN,
    BoardColumn,
    BoardFilter,
    CardDetail,
    CardFilter,
    CardOut,
)
from dalang.work.tasks.api import progress_of

IN_ORDER = (Card.position, Card.id)
_SHOWN = [name for name in CardOut.model_fields if name != "task"]


def show_card(uow: UnitOfWork, card_id: str) -> CardDetail:
    return detail(uow, find(uow.session, Card, card_id))


def detail(uow: UnitOfWork, card: Card) -> CardDetail:
    stored = {name: getattr(card, name) for name in CardDetail.model_fields if name != "task"}
    return CardDetail(**stored, task=progress_of(uow, [card.task_id]).get(card.task_id))


def show_board(uow: UnitOfWork, wanted: BoardFilter) -> list[BoardColumn]:
    conditions, top = _conditions(uow, wanted), Paging(CARDS_IN_A_COLUMN)
    pages = {column: _page(uow, column, conditions, top) for column in Column}
    return [BoardColumn(column=c, cards=page.items, total=page.total) for c, page in pages.items()]


def list_cards(uow: UnitOfWork, wanted: CardFilter) -> Page[CardOut]:
    """Column by column, each from its top."""
    conditions, cards, total = _conditions(uow, wanted), list[CardOut](), 0
    for column in [wanted.column] if wanted.column else Column:
        rest = Paging(wanted.limit - len(cards), max(wanted.offset - total, 0))
        page = _page(uow, column, conditions, rest)
        cards, total = cards + page.items, total + page.total
    return Page(cards, total)


def _conditions(uow: UnitOfWork, wanted: BoardFilter) -> list[sa.ColumnElement[bool]]:
    conditions = has_words(Card.searchable, wanted.q)
    if wanted.project:
        conditions.append(Card.project_id == get_project(uow, wanted.project).id)
    if wanted.assignee:
        conditions.append(Card.assignee == wanted.assignee)
    return conditions


def _page(
    uow: UnitOfWork, column: Column, conditions: Sequence[sa.ColumnElement[bool]], paging: Paging
) -> Page[CardOut]:
    """As plain rows, which a full board builds several times faster than objects."""
    fields: list[Any] = [getattr(Card, name) for name in _SHOWN]
    query = sa.select(*fields, Card.task_id).where(Card.column == column, *conditions)
    query = query.order_by(*IN_ORDER).limit(paging.limit).offset(paging.offset)
    rows = uow.session.connection().execute(query).all()
    tasks = progress_of(uow, [row.task_id for row in rows])
    cards = [
        CardOut(**dict(zip(_SHOWN, row, strict=False)), task=tasks.get(row.task_id)) for row in rows
    ]
    if 0 < len(cards) < paging.limit:
        return Page(cards, paging.offset + len(cards))
    return Page(cards, uow.count(Card, Card.column == column, *conditions))
