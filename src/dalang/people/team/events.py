from dalang.core.events import Event
from dalang.people.team.models import Column


class CardEvent(Event):
    card_id: str


class CardCreated(CardEvent):
    type = "card.created"
    title: str


class CardChanged(CardEvent):
    type = "card.changed"
    fields: list[str]


class CardMoved(CardEvent):
    type = "card.moved"
    before: Column
    column: Column


class CardDeleted(CardEvent):
    """It holds the card's text, so that a slip can be undone by hand."""

    type = "card.deleted"
    title: str
    body: str


class MemberChanged(Event):
    type = "member.changed"
    email: str
    removed: bool = False
