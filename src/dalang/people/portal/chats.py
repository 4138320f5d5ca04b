"""A client's chats. Each request stores a waiting exchange, which `answering` then settles."""

import textwrap

import sqlalchemy as sa

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, NotFound, TooManyRequests, Unavailable
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.people.portal import grants, responder, terms
from dalang.people.portal.client_view import as_html
from dalang.people.portal.events import ChatStarted, ReplyRequested
from dalang.people.portal.models import Chat, ChatKind, Exchange, ExchangeState, Grant
from dalang.people.portal.schemas import (
    ClientChat,
    ClientChatRow,
    ClientDraft,
    ClientExchange,
    NewPortalChat,
)

#: The quota counts chats, so these are what bound the cost of one.
MOST_MESSAGES, MOST_DRAFT_TRIES = 30, 5
#: The same whatever the cause, which would itself tell something.
_OWN_WORDS = {
    ExchangeState.REFUSED: "That answer cannot be shown here. Ask in another way, or ask the team.",
    ExchangeState.FAILED: "There is no answer just now. Please try again in a while.",
}


def list_chats(
    uow: UnitOfWork, actor: Actor, project_id: str, paging: Paging
) -> Page[ClientChatRow]:
    project = grants.granted_project(uow, actor, project_id)
    own = sa.select(Chat).filter_by(project_id=project.id, user_id=actor.id)
    return uow.page(own.order_by(Chat.updated_at.desc()), paging).map(row_of)


def show_chat(uow: UnitOfWork, actor: Actor, chat_id: str) -> ClientChat:
    return _view(_own_chat(uow, actor, chat_id))


async def start_chat(app: App, actor: Actor, project_id: str, new: NewPortalChat) -> ClientChat:
    await app.db.read(grants.granted_project, actor, project_id)
    await _require_open(app)

    def start(uow: UnitOfWork) -> ClientChat:
        project = grants.granted_project(uow, actor, project_id)
        if (quota := terms.quota_of(uow, project.id, new.kind)).used >= quota.limit:
            raise TooManyRequests(
                f"This project may start {quota.limit} such chats a month, and has none left. "
                f"The count starts again on {quota.renews_on}; open chats go on.",
                code="quota_used",
            )
        line = " ".join(new.text.split())
        chat = Chat(
            project=project,
            user_id=actor.id,
            email=actor.name,
            kind=new.kind,
            month=terms.this_month(uow),
            title=textwrap.shorten(line, 80, placeholder="…").lstrip("…") or line[:80],
            created_at=uow.now,
            updated_at=uow.now,
        )
        uow.add(chat)
        uow.record(
            ChatStarted(project_id=project.id, chat_id=chat.id, user_id=actor.id, kind=chat.kind),
            actor,
        )
        return _request(uow, actor, chat, new.text)

    return await app.db.write(start)


async def continue_chat(app: App, actor: Actor, chat_id: str, message: str | None) -> ClientChat:
    """With no message, it asks for the draft."""
    await app.db.read(_own_chat, actor, chat_id)
    await _require_open(app)

    def go_on(uow: UnitOfWork) -> ClientChat:
        chat = _own_chat(uow, actor, chat_id)
        if chat.draft:
            raise Conflict("This brainstorm has gone to the team. Start another.", code="chat_over")
        if chat.waiting:
            raise Conflict("Wait for the answer first.", code="chat_busy")
        if message is None and chat.kind is not ChatKind.BRAINSTORM:
            raise Conflict("Only a brainstorm ends in a draft.", code="not_a_brainstorm")
        if message is None and sum(e.message is None for e in chat.exchanges) >= MOST_DRAFT_TRIES:
            raise Conflict(
                "No draft could be written. The team can read this chat: ask them.", code="no_draft"
            )
        if message and not _messages_left(chat):
            raise Conflict(f"A chat takes {MOST_MESSAGES} messages at most.", code="chat_full")
        return _request(uow, actor, chat, message)

    return await app.db.write(go_on)


async def _require_open(app: App) -> None:
    if await responder.problem(app):
        raise Unavailable("Chats are not available now. Tell the team.", code="chat_unavailable")


def _own_chat(uow: UnitOfWork, actor: Actor, chat_id: str) -> Chat:
    grants.require_client(actor)
    is_granted = sa.exists().where(Grant.user_id == actor.id, Grant.project_id == Chat.project_id)
    own = sa.select(Chat).where(Chat.id == chat_id, Chat.user_id == actor.id, is_granted)
    if chat := uow.session.scalar(own):
        return chat
    raise NotFound("There is no such chat.", code="chat_not_found")


def _request(uow: UnitOfWork, actor: Actor, chat: Chat, message: str | None) -> ClientChat:
    chat.exchanges.append(Exchange(number=len(chat.exchanges), message=message, created_at=uow.now))
    chat.updated_at = uow.now
    uow.session.flush()
    uow.record(ReplyRequested(project_id=chat.project_id, chat_id=chat.id, user_id=actor.id), actor)
    return _view(chat)


def _messages_left(chat: Chat) -> int:
    return MOST_MESSAGES - sum(each.message is not None for each in chat.exchanges)


def row_of(chat: Chat) -> ClientChatRow:
    return ClientChatRow(
        id=chat.id,
        project_id=chat.project_id,
        kind=chat.kind,
        title=chat.draft.title if chat.draft else chat.title,
        draft_state=chat.draft.state if chat.draft else None,
        updated_at=chat.updated_at,
    )


def exchange_of(exchange: Exchange) -> ClientExchange:
    reply = _OWN_WORDS.get(exchange.state, exchange.reply)
    return ClientExchange(
        message=exchange.message,
        state=exchange.state,
        reply=reply,
        html=as_html(reply),
        created_at=exchange.created_at,
    )


def draft_of(chat: Chat) -> ClientDraft | None:
    if (draft := chat.draft) is None:
        return None
    html = as_html(draft.body)
    return ClientDraft(title=draft.title, body=draft.body, html=html, state=draft.state)


def _view(chat: Chat) -> ClientChat:
    return ClientChat(
        **dict(row_of(chat)),
        exchanges=[exchange_of(each) for each in chat.exchanges],
        messages_left=_messages_left(chat),
        draft=draft_of(chat),
    )
