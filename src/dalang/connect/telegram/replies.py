"""What an operator says on purpose, and what it wants to remember. Its screen is never sent."""

from dalang.connect.telegram import outbox, texts
from dalang.connect.telegram.models import Chat, Outgoing, Purpose, SendState
from dalang.connect.telegram.operators import chat_of
from dalang.connect.telegram.schemas import OperatorNotes, OperatorReply
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Forbidden, InvalidInput, TooManyRequests
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Run, RunKind, RunTool

MOST_WAITING = 100


def reply(uow: UnitOfWork, actor: Actor, said: OperatorReply, key: str) -> None:
    """A repeat with the same `key` sends nothing more."""
    chat = _own_chat(uow, actor)
    here, about = Outgoing.chat_id == chat.id, f"reply:{key}"
    if uow.count(Outgoing, here, Outgoing.about == about):
        return
    if not texts.sanitised(said.text):
        raise InvalidInput("The reply is empty. Give it some text.")
    if uow.count(Outgoing, here, Outgoing.state == SendState.PENDING) >= MOST_WAITING:
        raise TooManyRequests(f"{MOST_WAITING} messages are still waiting for Telegram.")
    purpose = Purpose.DECISION if said.choices else Purpose.TEXT
    outbox.say(uow, chat.id, said.text, purpose, about, said.choices)
    if said.choices or not said.more:
        chat.due_since = None


def remember(uow: UnitOfWork, actor: Actor, notes: OperatorNotes) -> None:
    chat = _own_chat(uow, actor)
    if notes.memory is not None:
        chat.memory = texts.sanitised(notes.memory)
    if notes.summary is not None:
        chat.summary = texts.sanitised(notes.summary)


def _own_chat(uow: UnitOfWork, actor: Actor) -> Chat:
    if chat := chat_of(uow, actor.require_run()):
        return chat
    raise Forbidden("Only a Telegram operator's run has a chat.")


async def _reply(app: App, actor: Actor, said: OperatorReply, delivery_id: str) -> str:
    await app.db.write(reply, actor, said, delivery_id)
    return "It is on its way."


async def _remember(app: App, actor: Actor, notes: OperatorNotes, _delivery_id: str) -> str:
    await app.db.write(remember, actor, notes)
    return "Saved."


def _is_operator(_uow: UnitOfWork, run: Run) -> bool:
    return run.kind is RunKind.OPERATOR


TOOLS = (
    RunTool(
        "telegram_reply",
        "Send a message to the user's Telegram chat. Nothing else that you write reaches them.",
        OperatorReply,
        _reply,
        _is_operator,
    ),
    RunTool(
        "telegram_remember",
        "Replace your memory, your summary, or both. You are given them again after a restart.",
        OperatorNotes,
        _remember,
        _is_operator,
    ),
)
