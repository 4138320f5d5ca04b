"""What follows when a stalled run's question is answered or closed."""

import sqlalchemy as sa

from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.questions.api import (
    AnsweredIn,
    Delivery,
    Question,
    QuestionAnswered,
    QuestionClosed,
    lifecycle,
)
from dalang.runs.runs.api import Run
from dalang.work.scheduler.api import HoldLifted
from dalang.work.stalls import background, inbox, nudges, retries
from dalang.work.stalls.models import Stall, Turn


def on_question_over(uow: UnitOfWork, event: QuestionAnswered | QuestionClosed) -> None:
    inbox.mark_seen(uow, event.question_id)
    turn = uow.session.get(Turn, event.run_id)
    if not (turn and turn.question_id == event.question_id):
        return
    question = uow.session.get_one(Question, event.question_id)
    stall, turn.question_id, turn.stall = turn.stall, None, None
    if stall in (Stall.LOGIN, Stall.FAILURE):
        uow.record(HoldLifted())
    if question.answered_in is not AnsweredIn.INBOX or stall is Stall.ASKED:
        return
    answer = question.answer or ""
    if stall is Stall.BACKGROUND and background.take_decision(uow, turn, answer):
        lifecycle.set_delivery(uow, question, Delivery.DELIVERED)
    elif answer == retries.TRY_AGAIN.label:
        inbox.pass_on(uow, question, retries.GO_ON)
        if stall is Stall.LOGIN:
            _retry_all_of(uow, turn.run.agent)
    else:
        inbox.pass_on(uow, question, answer)


def _retry_all_of(uow: UnitOfWork, agent: str) -> None:
    """One login serves them all."""
    alike = sa.select(Turn).join(Run).where(Turn.stall == Stall.LOGIN, Run.agent == agent)
    for turn in uow.session.scalars(alike).all():
        inbox.withdraw(uow, turn, "The same question of another run was answered.")
        nudges.tell(uow, turn, retries.GO_ON, "Trying again after the login.")
