"""The reconciler that takes an answer to an agent with no call waiting for it."""

from datetime import datetime

import sqlalchemy as sa

from dalang.agents.session import Answered, SessionEnded
from dalang.agents.signals import Asked, Dialog, PermissionAsked, QuestionPart, Route
from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages import api as messages
from dalang.runs.messages.api import UNFINISHED, MessageChanged, MessageState
from dalang.runs.questions import lifecycle, plans
from dalang.runs.questions.dialogs import SETTLED_IN_TERMINAL
from dalang.runs.questions.events import DeliveryChanged, QuestionAnswered
from dalang.runs.questions.models import Delivery, Question, QuestionKind
from dalang.runs.runs.api import (
    Process,
    Run,
    RunAcknowledged,
    RunStatusChanged,
    Wanted,
    session_of,
    status,
)

RECONNECT_SECONDS = 10  # for a call that was waiting to come back for its answer
ASK_AGAIN_SECONDS = 30  # for a relaunched agent to ask again, which is the better way to answer
_RETRY_SECONDS = 0.1

_UNSENT = (Question.delivery == Delivery.PENDING) & Question.message_id.is_(None)


def listening_since(app: App) -> datetime:
    """As a resource, first made at boot: nobody could reconnect before then."""
    return app.clock()


def listened_for(app: App, since: datetime | None) -> float:
    """Seconds, leaving out those before this server's boot."""
    booted = app.resource(listening_since)
    return (app.clock() - max(since or booted, booted)).total_seconds()


async def _step(app: App, run_id: str) -> float | None:
    waits = []
    for question in await app.db.read(lifecycle.of_run, run_id, _UNSENT):
        if question.run.process is not Process.LIVE or not question.run.acknowledged:
            return None
        if question.route is Route.KEYS and not question.is_orphan:
            waits.append(await _answer_dialog(app, question))
        elif (wait := _patience(app, question)) > 0:
            waits.append(wait)
        elif question.has_dialog and question.dialog_seen and not question.is_orphan:
            await app.db.write(_send_to_dialog, question.id, question.keys)
        else:
            await app.db.write(_send_as_message, question.id, question.keys)
    return min(filter(None, waits), default=None)


def _patience(app: App, question: Question) -> float:
    """Seconds for which the answer may yet be collected as a reply."""
    run = question.run
    if question.is_orphan and run.busy:
        seconds, since = ASK_AGAIN_SECONDS, run.launch.started_at
    elif not question.is_orphan and question.route is Route.REPLY:
        seconds, since = RECONNECT_SECONDS, question.closed_at
    else:
        return 0
    return seconds - listened_for(app, since)


async def _answer_dialog(app: App, question: Question) -> float | None:
    """Allow the request, or dismiss the dialog so that the answer can follow as a message."""

    async def queued() -> dict[str, Dialog]:
        return as_dialogs(await app.db.read(lifecycle.in_dialogs, question.run))

    session = session_of(app, question.run)
    try:
        answered = await session.answer(
            question.id, queued, lifecycle.is_allowed_in_dialog(question)
        )
    except SessionEnded:
        return None
    if answered is Answered.IGNORED:
        return _RETRY_SECONDS
    if answered is Answered.TAKEN or (answered is Answered.NO_DIALOG and question.dialog_seen):
        await app.db.write(_dialog_ended, question.id, by_us=answered is Answered.TAKEN)
        return None
    return min(_RETRY_SECONDS + session.since(question.closed_at or question.created_at) / 4, 5)


def as_dialogs(questions: list[Question]) -> dict[str, Dialog]:
    return {question.id: _as_dialog(question) for question in questions}


def _as_dialog(question: Question) -> Dialog:
    if question.kind is QuestionKind.PLAN:
        return Asked((QuestionPart("plan"),), question.fingerprint)
    if question.kind is QuestionKind.PERMISSION:
        return PermissionAsked(question.tool, "", "", question.fingerprint, question.subject)
    return Asked(question.parts, question.fingerprint)


def _dialog_ended(uow: UnitOfWork, question_id: str, *, by_us: bool) -> None:
    question = uow.session.get_one(Question, question_id)
    if question.delivery is not Delivery.PENDING or question.route is not Route.KEYS:
        return  # a hook has told of it already
    if lifecycle.is_allowed_in_dialog(question) and by_us:
        lifecycle.set_delivery(uow, question, Delivery.SENT)
    else:
        lifecycle.dialog_gone(uow, question, SETTLED_IN_TERMINAL)
    status.settle(uow, question.run)


def _send_to_dialog(uow: UnitOfWork, question_id: str, keys: list[str]) -> None:
    """Its hook has died and left its dialog behind, where no message could be typed."""
    question = uow.session.get_one(Question, question_id)
    if question.delivery is Delivery.PENDING and question.keys == keys:
        question.route = Route.KEYS
        lifecycle.set_delivery(uow, question, Delivery.PENDING)


def _send_as_message(uow: UnitOfWork, question_id: str, keys: list[str]) -> None:
    question = uow.session.get_one(Question, question_id)
    if question.delivery is Delivery.PENDING and question.keys == keys:  # not asked again since
        question.has_dialog = False
        question.message_id = messages.enqueue(uow, question.run, _in_words(question)).id


def _in_words(question: Question) -> str:
    if question.kind is QuestionKind.PLAN:
        return plans.in_words(question)
    if question.kind is not QuestionKind.PERMISSION:
        pairs = zip(question.parts, question.answers, strict=True)
        return "\n\n".join(f"You asked: {part.text}\nMy answer: {text}" for part, text in pairs)
    request = f"You asked for permission ({question.text.removeprefix('Allow ')})."
    if question.allows:
        return f"{request} I allow it: try it again."
    return f"{request} I refuse it. {question.reason or 'Go on without it.'}"


def follow_message(uow: UnitOfWork, changed: MessageChanged) -> None:
    if changed.state in UNFINISHED:
        return
    for question in lifecycle.of_run(
        uow, changed.run_id, Question.message_id == changed.message_id
    ):
        if _went_unheard(question.run, changed):
            lifecycle.reopen(uow, question, in_dialog=False)
            status.refresh(uow, question.run)
        elif changed.state in (MessageState.CANCELLED, MessageState.FAILED):
            lifecycle.close(uow, question, changed.reason or "Its message was cancelled.")
        else:
            # A permission that comes as a message is only used when the agent asks for it again.
            heard = changed.state is MessageState.DELIVERED and not question.allows
            lifecycle.set_delivery(uow, question, Delivery.DELIVERED if heard else Delivery.SENT)


def _went_unheard(run: Run, changed: MessageChanged) -> bool:
    # Sent with no reason is all that a program without hooks can tell us.
    is_lost = changed.state in (MessageState.SENT, MessageState.FAILED) and changed.reason
    return bool(is_lost) and run.process is Process.LIVE and run.wanted is Wanted.RUNNING


def is_outstanding(uow: UnitOfWork, run: Run) -> bool:
    return bool(lifecycle.of_run(uow, run.id, lifecycle.IS_UNSETTLED))


RECONCILER = Reconciler(
    "answers",
    lambda uow: uow.session.scalars(sa.select(Question.run_id).where(_UNSENT).distinct()),
    _step,
    [
        wake_on(kind, lambda event: event.run_id)
        for kind in (
            QuestionAnswered,
            DeliveryChanged,
            RunStatusChanged,
            RunAcknowledged,
        )
    ],
)
