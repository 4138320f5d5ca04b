"""The second way in: a run asks its user, and the lead answers as they would."""

from collections.abc import Sequence
from itertools import takewhile

import sqlalchemy as sa

from dalang.automation.lead import trail
from dalang.automation.lead.admission import Admission, Rates
from dalang.automation.lead.cases import Case, Option
from dalang.automation.lead.chains import MOST_STEPS
from dalang.automation.lead.consultation import consult
from dalang.automation.lead.events import OptInChanged
from dalang.automation.lead.models import FAILURES, Action, Decision, OptIn, Result, Source
from dalang.automation.lead.settings import LeadSettings
from dalang.automation.lead.switches import LEAD, off_duty, switched_off
from dalang.automation.lead.verdicts import LONGEST_REASON, answer_of, grants, trimmed
from dalang.base.notifications.api import Level, notify
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.events import Event
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.questions import api as questions
from dalang.runs.questions.api import Decision as Permit
from dalang.runs.questions.api import (
    Question,
    QuestionKind,
    QuestionOpened,
    QuestionState,
    lifecycle,
)
from dalang.runs.runs.api import Run, RunKind, Wanted, request_end
from dalang.work.scheduler.api import HoldLifted

_ALL = "all"
#: Marks a question that Dalang itself asks, to put a brake on agents.
_FOR_A_PERSON = "human:"
_ACTIONS = (Action.ANSWER, Action.ESCALATE, Action.STOP)


def _asking_runs(uow: UnitOfWork) -> Sequence[str]:
    query = sa.select(Run.id).join(Question).join(OptIn, OptIn.project_id == Run.project_id)
    query = query.where(lifecycle.IS_OPEN, OptIn.enabled).order_by(Question.created_at)
    return list(dict.fromkeys(uow.session.scalars(query)))


def _is_ours(uow: UnitOfWork, question: Question) -> bool:
    """Somebody who opened a plain terminal is there to answer it."""
    opt_in = uow.session.get(OptIn, question.project_id)
    if (
        question.run.kind in (RunKind.AGENT, RunKind.SHELL, RunKind.OPERATOR, RunKind.HOST)
        or len(question.parts) > MOST_STEPS
    ):
        return False
    if question.fingerprint.startswith(_FOR_A_PERSON):
        return False
    if question.kind is QuestionKind.PERMISSION:
        return bool(opt_in and opt_in.permissions)
    return question.kind is QuestionKind.QUESTION


def _next_question(uow: UnitOfWork, run_id: str) -> tuple[Question, str | None] | None:
    """The oldest that the lead has not tried, and why it must leave that one to a person."""
    waiting = [q for q in lifecycle.of_run(uow, run_id, lifecycle.IS_OPEN) if _is_ours(uow, q)]
    if not waiting or off_duty(uow, waiting[0].run.project):
        return None
    query = sa.select(Decision).where(Decision.run_id == run_id, Decision.question_id.is_not(None))
    rows = uow.session.scalars(query.order_by(Decision.created_at, Decision.step))
    results = {row.question_id: row.result for row in rows}  # each one's last step
    tried = [result for result in results.values() if result is not Result.DROPPED]
    question = next((q for q in waiting if results.get(q.id) in (None, Result.DROPPED)), None)
    most, cap = uow.settings.of(LeadSettings).max_answers, None
    if tried.count(Result.DECIDED) >= most:
        cap = "The lead has given this run all the answers that it may"
    elif len(list(takewhile(FAILURES.__contains__, reversed(tried)))) >= most:
        cap = "The lead has failed this run too many times in a row"
    return (question, cap) if question else None


async def _answer_next(app: App, run_id: str) -> float | None:
    if run_id == _ALL:
        for asking in await app.db.read(_asking_runs):
            app.reconcilers.wake(RECONCILER, asking)
        return None
    if (found := await app.db.read(_next_question, run_id)) is None:
        return None
    question, cap = found
    if cap:
        title, about = f"Waits for you: {question.title}", Event(**question.run.subjects())
        body = f"{cap} (lead.max_answers). Its questions are in the inbox."
        await app.db.write(notify, f"lead cap:{run_id}", Level.WARNING, title, body, about=about)
        return None
    if wait := app.resource(Rates).take(run_id):
        return wait
    async with app.resource(Admission).turn(run_id):
        steps = await _consult_on_each_part(app, question)
    if steps:
        await questions.notice_terminal_answer(app, question.id)
        crash_point("lead.decided")
        await app.db.write(_apply, question.id, steps)
    return 0


def _too_late(uow: UnitOfWork, question_id: str) -> str | None:
    question = uow.session.get(Question, question_id)
    if question is None or question.state is not QuestionState.OPEN:
        return "The question was settled before the lead could answer."
    if not _is_ours(uow, question):
        return "The lead may no longer give permissions."
    return switched_off(uow, question.project_id)


async def _consult_on_each_part(app: App, question: Question) -> list[Decision]:
    steps: list[Decision] = []
    for case in _cases(question):
        if late := await app.db.read(_too_late, question.id):
            for step in steps:
                step.void(Result.DROPPED, late)
            break
        steps.append(decision := await consult(app, case, steps))
        if (decision.result, decision.action) != (Result.DECIDED, Action.ANSWER):
            for step in steps[:-1]:
                step.void(Result.DROPPED, "A later part of the same question got no answer.")
            break
    return steps


def _cases(question: Question) -> list[Case]:
    is_permission = question.kind is QuestionKind.PERMISSION
    return [
        Case(
            source=Source.PERMISSION if is_permission else Source.QUESTION,
            project=question.run.project,
            question=f"{part.text}\n{question.detail}".strip(),
            options=[
                Option(choice.label, choice.description)
                for choice in part.choices
                if not (is_permission and choice.label == Permit.ALWAYS)
            ],
            min_choices=int(is_permission),
            max_choices=max(1, len(part.choices)) if part.multiple else 1,
            actions=_ACTIONS,
            title=question.title,
            task_id=question.task_id,
            run_id=question.run_id,
            question_id=question.id,
        )
        for part in question.parts
    ]


def _apply(uow: UnitOfWork, question_id: str, steps: list[Decision]) -> None:
    """The answer and its trail are one transaction, so a kill leaves both or neither."""
    last = steps[-1]
    if last.result is Result.DECIDED and (late := _too_late(uow, question_id)):
        for step in steps:
            step.void(Result.DROPPED, late)
    if last.result is Result.DECIDED and last.action == Action.STOP:
        request_end(uow, uow.session.get_one(Question, question_id).run, Wanted.STOPPED, LEAD)
    elif last.result is Result.DECIDED:
        answers = [answer_of(step) for step in steps]
        if last.source is Source.PERMISSION and not grants(last):
            answers.append(trimmed(last.reason, LONGEST_REASON))
        questions.store_answer(uow, LEAD, question_id, answers)
    trail.write_chain(uow, steps)


RECONCILER = Reconciler(
    "lead answers",
    _asking_runs,
    _answer_next,
    [
        wake_on(QuestionOpened, lambda event: event.run_id),
        *(wake_on(kind, lambda _: _ALL) for kind in (SettingChanged, OptInChanged, HoldLifted)),
    ],
)
