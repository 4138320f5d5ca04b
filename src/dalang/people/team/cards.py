"""Adding, editing, moving and deleting cards."""

from dalang.base.projects.api import get_project
from dalang.core.actors import Actor, Capability
from dalang.core.errors import DalangError
from dalang.core.tables import find, new_id
from dalang.core.text_search import folded
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.team.events import CardChanged, CardCreated, CardDeleted, CardMoved
from dalang.people.team.members import get_member
from dalang.people.team.models import Card
from dalang.people.team.positions import position_beneath
from dalang.people.team.schemas import CardChange, CardDetail, CardMove, NewCard
from dalang.people.team.views import detail


class CardIsLinked(DalangError):
    status = 400
    code = "card_is_linked"


def writable_card(uow: UnitOfWork, actor: Actor, card_id: str) -> Card:
    actor.require(Capability.TEAM_WRITE)
    card = find(uow.session, Card, card_id)
    card.updated_at = uow.now
    return card


def add_card(uow: UnitOfWork, actor: Actor, new: NewCard) -> CardDetail:
    """At the top of its column, where it is seen however long that is."""
    card = Card(id=new_id(), column=new.column, body="", author=str(actor))
    card.created_at = card.updated_at = uow.now
    card.position = position_beneath(uow, card.id, new.column, None)
    _apply(uow, card, new)
    uow.add(card)
    uow.record(CardCreated(card_id=card.id, title=card.title, project_id=card.project_id), actor)
    return detail(uow, card)


def change_card(uow: UnitOfWork, actor: Actor, card_id: str, change: CardChange) -> CardDetail:
    card = writable_card(uow, actor, card_id)
    before = _editable(card)
    _apply(uow, card, change)
    changed = sorted(name for name, value in _editable(card).items() if value != before[name])
    return announce(uow, actor, card, *changed) if changed else detail(uow, card)


def _editable(card: Card) -> dict[str, object]:
    """By the names that a change gives them."""
    columns = {name: name for name in CardChange.model_fields} | {"project": "project_id"}
    return {name: getattr(card, column) for name, column in columns.items()}


def _apply(uow: UnitOfWork, card: Card, change: CardChange) -> None:
    given = change.model_fields_set
    if "project" in given:
        set_project(uow, card, change.project)
    if "assignee" in given:
        card.assignee = change.assignee and get_member(uow, change.assignee).email
    for name in given & {"start_date", "due_date"}:
        setattr(card, name, getattr(change, name))
    card.title = change.title or card.title
    card.body = card.body if change.body is None else change.body
    card.searchable = folded(card.id, card.title, card.body)


def set_project(uow: UnitOfWork, card: Card, typed: str | None) -> None:
    if typed == card.project_id:
        return  # even if that project has been removed
    project_id = typed and get_project(uow, typed).id
    if card.task_id and project_id != card.project_id:
        raise CardIsLinked(
            f"This card is linked to task {card.task_id}, so it stays in {card.project_id}. "
            f"Unlink it first: `dalang card unlink {card.id}`"
        )
    card.project_id = project_id


def move_card(uow: UnitOfWork, actor: Actor, card_id: str, move: CardMove) -> CardDetail:
    """Its place is named by a neighbour, so that moves by several people at once all hold."""
    card = writable_card(uow, actor, card_id)
    above = find(uow.session, Card, move.after) if move.after else None
    if above and above.column is not move.column:
        above = None
    position, before = position_beneath(uow, card.id, move.column, above), card.column
    card.column, card.position = move.column, position
    moved = CardMoved(
        card_id=card.id, before=before, column=card.column, project_id=card.project_id
    )
    uow.record(moved, actor)
    return detail(uow, card)


def delete_card(uow: UnitOfWork, actor: Actor, card_id: str) -> CardDetail:
    """Its task stays."""
    deleted = detail(uow, card := writable_card(uow, actor, card_id))
    uow.session.delete(card)
    uow.record(
        CardDeleted(card_id=card.id, title=card.title, body=card.body, project_id=card.project_id),
        actor,
    )
    return deleted


def announce(uow: UnitOfWork, actor: Actor, card: Card, *fields: str) -> CardDetail:
    uow.record(CardChanged(card_id=card.id, fields=list(fields), project_id=card.project_id), actor)
    return detail(uow, card)
