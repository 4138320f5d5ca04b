"""The inbox: reading questions and answering them. People and programs all answer through here."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal

import sqlalchemy as sa

from dalang.base.projects.api import get_project
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.errors import Conflict, InvalidInput
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.runs.questions import dialogs, lifecycle, plans, rules
from dalang.runs.questions.answers import Decision, read_answers, read_decision
from dalang.runs.questions.models import AnsweredIn, Delivery, Question, QuestionKind, QuestionState
from dalang.runs.questions.schemas import LONGEST_TEXT, QuestionOut
from dalang.runs.runs.api import Outcome, Run, RunEnded, get_run, status

#: A process that ends this soon after an answer may have been past hearing it.
_DYING = timedelta(seconds=5)

StateFilter = QuestionState | Literal["all"]


def list_questions(
    uow: UnitOfWork,
    paging: Paging,
    *,
    state: StateFilter = QuestionState.OPEN,
    project: str | None = None,
    task_id: str | None = None,
    run_id: str | None = None,
) -> Page[QuestionOut]:
    query = sa.select(Question).join(Run).order_by(*lifecycle.OLDEST_FIRST)
    if state != "all":
        query = query.where(Question.state == state)
    if project:
        query = query.where(Run.project_id == get_project(uow, project).id)
    if task_id:
        query = query.where(Run.task_id == task_id)
    if run_id:
        query = query.where(Run.id == get_run(uow, run_id).id)
    return uow.page(query, paging).map(QuestionOut.model_validate)


def show_question(uow: UnitOfWork, question_id: str) -> QuestionOut:
    return QuestionOut.model_validate(find(uow.session, Question, question_id))


async def answer_question(
    app: App, actor: Actor, question_id: str, typed: Sequence[str]
) -> QuestionOut:
    """Whoever answers first wins, here or in the terminal. A run's token has no capability."""
    await notice_terminal_answer(app, question_id)
    answered = await app.db.write(store_answer, actor, question_id, typed)
    crash_point("question.answered")
    return answered


async def notice_terminal_answer(app: App, question_id: str) -> None:
    """Call before `store_answer`: no hook says that a person has settled the dialog."""
    question = await app.db.read(lambda uow: find(uow.session, Question, question_id))
    if question.dialog_seen:
        await dialogs.close_those_gone(app, question.run_id)


def store_answer(
    uow: UnitOfWork, actor: Actor, question_id: str, typed: Sequence[str]
) -> QuestionOut:
    actor.require(Capability.RUNS_WRITE)
    if sum(map(len, typed)) > LONGEST_TEXT:
        raise InvalidInput(f"The answer is over {LONGEST_TEXT:,} characters long. Shorten it.")
    question = find(uow.session, Question, question_id)
    actor.require(*question.run.capabilities_needed)
    _refuse_unless_answerable(question)
    if question.kind is QuestionKind.PERMISSION:
        decision, reason = read_decision(typed)
        answers, question.reason = [decision.value], reason or None
    elif question.kind is QuestionKind.PLAN:
        verdict, comments = plans.read_verdict(typed)
        decision, answers, question.reason = None, [verdict.value], comments or None
    else:
        decision, answers = None, read_answers(question.parts, typed)
    lifecycle.record_answer(uow, question, answers, AnsweredIn.INBOX, actor)
    status.settle(uow, question.run)
    if decision is Decision.ALWAYS:
        rules.add_rule(uow, actor, question)
        _allow_all_alike(uow, question)
    return QuestionOut.model_validate(question)


def _refuse_unless_answerable(question: Question) -> None:
    if question.state is QuestionState.ANSWERED:
        who = f"by {question.answered_by}" if question.answered_by else "in the terminal"
        raise Conflict(
            f"Question {question.id} was already answered {who}: {(question.answer or '')[:200]}",
            code="already_answered",
        )
    if question.state is QuestionState.CLOSED:
        closed = f"Question {question.id} is closed. {question.reason}"
        raise Conflict(closed, code="question_closed")
    if question.kind is QuestionKind.DIALOG:
        raise Conflict(
            "This dialog can only be answered in the terminal. Open it with "
            f"`dalang run attach {question.run_id}`.",
            code="terminal_only",
        )


def _allow_all_alike(uow: UnitOfWork, allowed: Question) -> None:
    alike = (Question.kind == QuestionKind.PERMISSION) & (Run.project_id == allowed.project_id)
    query = sa.select(Question).join(Run).where(lifecycle.IS_OPEN, alike)
    for question in uow.session.scalars(query).all():
        if rules.is_covered(uow, question.run, question.tool, question.subject, question.scope):
            lifecycle.record_answer(uow, question, [Decision.ALLOW], AnsweredIn.RULE)
            status.settle(uow, question.run)


def follow_run_end(uow: UnitOfWork, ended: RunEnded) -> None:
    """A run that can come back keeps its questions, and its answers wait for it."""
    returns = ended.outcome in (Outcome.INTERRUPTED, Outcome.PARKED)
    for question in lifecycle.of_run(uow, ended.run_id, lifecycle.IS_UNSETTLED):
        if not returns or question.kind is QuestionKind.DIALOG:
            lifecycle.close(uow, question, "The run ended.")
    if not returns:
        return
    for question in lifecycle.of_run(uow, ended.run_id, Question.launch_id == ended.launch_id):
        if question.answered_in is not AnsweredIn.INBOX or question.message_id:
            continue
        if question.delivery is Delivery.SENT:
            lifecycle.set_delivery(uow, question, Delivery.PENDING)
        elif question.delivery is Delivery.DELIVERED and _may_have_missed(uow, question):
            lifecycle.set_delivery(uow, question, Delivery.SENT)  # kept, in case it asks again


def _may_have_missed(uow: UnitOfWork, question: Question) -> bool:
    on_trust = not question.run.has_turns
    return on_trust and uow.now - (question.closed_at or uow.now) < _DYING


def hold_messages(uow: UnitOfWork, run: Run) -> str | None:
    """In a dialog, a paste is lost and its Enter picks the first choice."""
    return "A question is open in the run's terminal." if lifecycle.in_dialogs(uow, run) else None
