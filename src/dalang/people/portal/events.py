from dalang.core.events import Event
from dalang.people.portal.models import ChatKind, DraftState, ExchangeState


class GrantChanged(Event):
    type = "portal.grant_changed"
    user_id: str
    email: str
    granted: bool


class TermsChanged(Event):
    type = "portal.terms_changed"
    fields: list[str]


class ChatEvent(Event):
    chat_id: str
    user_id: str | None


class ChatStarted(ChatEvent):
    type = "portal.chat_started"
    kind: ChatKind


class ReplyRequested(ChatEvent):
    type = "portal.reply_requested"


class ReplySettled(ChatEvent):
    type = "portal.reply_settled"
    state: ExchangeState


class DraftChanged(ChatEvent):
    type = "portal.draft_changed"
    state: DraftState
