"""A stalled run as a question, with a notification that lasts as long as it is open."""

import sqlalchemy as sa

from dalang.agents.signals import Asked, Choice, QuestionPart, Route
from dalang.base.notifications.api import Level, Notification, NotificationsRead, notify
from dalang.core.events import Event
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages import api as messages
from dalang.runs.questions.api import Question, intake, lifecycle
from dalang.runs.runs.api import status
from dalang.work.stalls.models import Stall, Turn

_LONGEST_BODY = 1000
_TITLES = {
    Stall.ASKED: "A question",
    Stall.STOPPED: "Stopped unfinished",
    Stall.BACKGROUND: "Background work has not ended",
    Stall.FAILURE: "The model's service failed",
    Stall.LOGIN: "Login needed",
}


def ask(uow: UnitOfWork, turn: Turn, stall: Stall, text: str, *choices: Choice) -> None:
    withdraw(uow, turn, "Another question has taken its place.")
    # The lead may tell an agent what to do. It cannot log in, or know what a process is for.
    mark = f"{'stall' if stall in (Stall.ASKED, Stall.STOPPED) else 'human'}:{new_id()}"
    asked, run = Asked((QuestionPart(text, choices=choices),), mark, Route.MESSAGE), turn.run
    question = intake.store(uow, run, asked, mark, has_dialog=False)
    question.takes_prompt, turn.question_id, turn.stall = True, question.id, stall
    title, about = f"{_TITLES[stall]}: {run.title}", Event(**run.subjects())
    level = Level.ERROR if stall is Stall.LOGIN else Level.WARNING
    notify(uow, _key(question.id), level, title, text[-_LONGEST_BODY:], about=about)
    status.refresh_if_live(uow, run)


def withdraw(uow: UnitOfWork, turn: Turn, reason: str) -> None:
    if turn.question_id:
        lifecycle.close(uow, uow.session.get_one(Question, turn.question_id), reason)


def pass_on(uow: UnitOfWork, question: Question, text: str) -> None:
    """In place of "You asked", which the agent did not."""
    question.message_id = messages.enqueue(uow, question.run, text).id


def mark_seen(uow: UnitOfWork, question_id: str) -> None:
    unread = sa.select(Notification).filter_by(key=_key(question_id), read_at=None)
    if notification := uow.session.scalar(unread):
        notification.read_at = uow.now
        uow.record(NotificationsRead())


def _key(question_id: str) -> str:
    return f"stall:{question_id}"
