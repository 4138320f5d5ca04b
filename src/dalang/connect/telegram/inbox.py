"""The inbox in a chat: each question with its choices as buttons. No model is involved."""

import sqlalchemy as sa

from dalang.connect.telegram import outbox
from dalang.connect.telegram.models import Chat, Outgoing, Purpose
from dalang.connect.telegram.settings import TelegramSettings
from dalang.core.actors import Actor
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.questions.api import (
    Question,
    QuestionEvent,
    QuestionKind,
    QuestionOpened,
    store_answer,
)

_LONGEST_SHOWN = 11_000  # three messages


def forward(uow: UnitOfWork, opened: QuestionOpened) -> None:
    settings = uow.settings.of(TelegramSettings)
    if not (settings.bot_token and settings.allowed_user_ids):
        return
    question = uow.session.get_one(Question, opened.question_id)
    text, choices = _as_message(question)
    chats = [settings.chat_id] if settings.chat_id else settings.allowed_user_ids
    if own := uow.session.scalar(sa.select(Chat).filter_by(run_id=question.run_id)):
        chats, own.due_since = [own.id], None
    for chat_id in dict.fromkeys(chats):
        outbox.say(uow, chat_id, text, Purpose.QUESTION, question.id, choices)


def _as_message(question: Question) -> tuple[str, list[str]]:
    parts, blocks = question.parts, [f"{question.title} ({question.project_id})"]
    has_buttons = len(parts) == 1 and question.kind is not QuestionKind.DIALOG
    for part in parts:
        is_listed = part.multiple or not has_buttons or any(c.description for c in part.choices)
        listed = (
            f"{number}. {': '.join(filter(None, (choice.label, choice.description)))}"
            for number, choice in enumerate(part.choices if is_listed else (), 1)
        )
        blocks.append("\n".join([part.text, *listed]))
    text = "\n\n".join(filter(None, [*blocks, question.detail, _how_to_answer(question)]))
    if len(text) > _LONGEST_SHOWN:  # nobody should allow what they were not shown
        return f"{text[:3000]}…\n\nThe rest is too long for here. Open Dalang's inbox.", []
    return text, question.choices if has_buttons else []


def _how_to_answer(question: Question) -> str:
    if question.kind is QuestionKind.DIALOG:
        return f"Only its terminal can answer this: dalang run attach {question.run_id}"
    if question.kind is QuestionKind.PLAN:
        return "To send it back with comments, reply to this message."
    if len(question.parts) > 1:
        return "Reply to this message, with one line for each question."
    if question.parts[0].multiple:
        return "For several, reply to this message with their numbers: 1, 2"
    return "" if question.choices else "Reply to this message to answer."


def answer(uow: UnitOfWork, actor: Actor, question_id: str, text: str) -> None:
    question = uow.session.get(Question, question_id)
    lines = [line for line in text.splitlines() if line.strip()]
    store_answer(uow, actor, question_id, lines if question and len(question.parts) > 1 else [text])


def show_outcome(uow: UnitOfWork, event: QuestionEvent) -> None:
    """Wherever it was answered."""
    if not uow.settings.of(TelegramSettings).allowed_user_ids:
        return
    question = uow.session.get_one(Question, event.question_id)
    outcome = f"Answered: {question.answer}" if question.answer else f"Closed. {question.reason}"
    query = sa.select(Outgoing).filter_by(purpose=Purpose.QUESTION, about=question.id, outcome=None)
    for row in uow.session.scalars(query).all():
        outbox.settle(uow, row, outcome)
