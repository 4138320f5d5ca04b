"""The changes of state of a question. Each keeps the run `waiting` exactly while one is open.

The run's status is left to the caller: the hook's transaction, or `status.settle`.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from dalang.agents.registry import ADAPTERS
from dalang.agents.signals import Route
from dalang.core.actors import SYSTEM, Actor
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.questions.events import (
    DeliveryChanged,
    QuestionAnswered,
    QuestionClosed,
    QuestionOpened,
)
from dalang.runs.questions.models import AnsweredIn, Delivery, Question, QuestionState
from dalang.runs.runs.api import Run

IS_OPEN = Question.state == QuestionState.OPEN
IS_UNSETTLED = sa.or_(IS_OPEN, Question.delivery == Delivery.PENDING)
#: Handed over by a reply or a key, to a process that might have died in that very moment.
IS_UNCONFIRMED = (Question.delivery == Delivery.SENT) & Question.message_id.is_(None)
OLDEST_FIRST = (Question.created_at, sa.text("questions.rowid"))
NO_EFFECT = "The last answer had no effect. Answer again, here or in the terminal."
_LOGGED_TEXT = 500


def of_run(uow: UnitOfWork, run_id: str, *where: sa.ColumnElement[bool]) -> list[Question]:
    query = sa.select(Question).where(Question.run_id == run_id, *where).order_by(*OLDEST_FIRST)
    return list(uow.session.scalars(query))


def in_dialogs(uow: UnitOfWork, run: Run) -> list[Question]:
    """Those whose dialog is still up in the run's terminal, as far as we know."""
    current = Question.launch_id == run.launch_id
    return of_run(uow, run.id, IS_UNSETTLED, current, Question.has_dialog.is_(True))


def announce(uow: UnitOfWork, question: Question) -> None:
    question.run.waiting = True
    text, subjects = question.text[:_LOGGED_TEXT], question.run.subjects()
    uow.record(QuestionOpened(question_id=question.id, kind=question.kind, text=text, **subjects))


def record_answer(
    uow: UnitOfWork,
    question: Question,
    answers: Sequence[str],
    where: AnsweredIn,
    by: Actor = SYSTEM,
) -> None:
    in_terminal = where is AnsweredIn.TERMINAL
    if question.reason == NO_EFFECT:
        question.reason = None
    question.answers, question.answered_in = list(answers), where
    question.answered_by = None if in_terminal else str(by)
    question.delivery = Delivery.DELIVERED if in_terminal else Delivery.PENDING
    _leave_inbox(uow, question, QuestionState.ANSWERED)
    subjects = question.run.subjects()
    uow.record(QuestionAnswered(question_id=question.id, answered_in=where, **subjects), by)


def close(uow: UnitOfWork, question: Question, reason: str) -> None:
    """Nobody waits for it any more: an open one is closed, and an answer under way has failed."""
    question.reason = reason
    if question.state is not QuestionState.OPEN:
        set_delivery(uow, question, Delivery.FAILED)
        return
    _leave_inbox(uow, question, QuestionState.CLOSED)
    uow.record(QuestionClosed(question_id=question.id, reason=reason, **question.run.subjects()))


def reopen(uow: UnitOfWork, question: Question, *, in_dialog: bool) -> None:
    """Its answer did not get through. No call waits any more, so the next goes another way."""
    question.state, question.reason, question.answers = QuestionState.OPEN, NO_EFFECT, []
    question.answered_by = question.answered_in = question.closed_at = None
    question.delivery = question.message_id = None
    question.route = Route.KEYS if in_dialog else Route.MESSAGE
    question.has_dialog = question.dialog_seen = in_dialog
    announce(uow, question)


def is_allowed_in_dialog(question: Question) -> bool:
    """Else its dialog is dismissed, and the answer follows in words."""
    return question.allows and ADAPTERS[question.run.agent_kind].allows_in_dialog


def set_delivery(uow: UnitOfWork, question: Question, delivery: Delivery) -> None:
    question.delivery = delivery
    subjects = question.run.subjects()
    uow.record(DeliveryChanged(question_id=question.id, delivery=delivery, **subjects))


def reroute_as_message(uow: UnitOfWork, question: Question) -> None:
    question.route, question.has_dialog = Route.MESSAGE, False
    if question.delivery is Delivery.PENDING:
        set_delivery(uow, question, Delivery.PENDING)


def dialog_gone(uow: UnitOfWork, question: Question, reason: str) -> None:
    if (
        question.delivery is Delivery.PENDING
        and question.route is Route.KEYS
        and not is_allowed_in_dialog(question)
    ):
        reroute_as_message(uow, question)  # it was our own Esc, and the words are still to come
    else:
        close(uow, question, reason)


def _leave_inbox(uow: UnitOfWork, question: Question, state: QuestionState) -> None:
    question.state, question.closed_at = state, uow.now
    question.run.waiting = bool(of_run(uow, question.run_id, IS_OPEN))
