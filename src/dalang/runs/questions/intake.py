"""Turn each way of asking into one stored question, and wait for its answer."""

from collections.abc import Sequence
from dataclasses import asdict

from dalang.agents.base import PermissionMode
from dalang.agents.signals import (
    NETWORK,
    Asked,
    Choice,
    Dialog,
    PermissionAsked,
    PlanProposed,
    QuestionPart,
    Route,
    fingerprint,
)
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.errors import Conflict, InvalidInput, TooManyRequests
from dalang.core.tables import find
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages import api as messages
from dalang.runs.messages.api import Message
from dalang.runs.questions import lifecycle, rules
from dalang.runs.questions.answers import Decision
from dalang.runs.questions.events import QuestionEvent
from dalang.runs.questions.models import AnsweredIn, Delivery, Question, QuestionKind, QuestionState
from dalang.runs.questions.schemas import LONGEST_TEXT, Ask, QuestionOut
from dalang.runs.runs.api import Process, Run, Wanted, get_run, status

MOST_OPEN = 20


async def ask(app: App, actor: Actor, new: Ask, key: str) -> QuestionOut:
    """For `dalang ask` and the MCP tool. Returns the question once it is answered."""
    question_id = await app.db.write(_store_ask, actor.require_run(), new, key)
    crash_point("question.stored")
    question = await collect(app, question_id)
    if question.state is QuestionState.CLOSED:
        raise Conflict(f"Nobody answered. {question.reason}", code="question_closed")
    return QuestionOut.model_validate(question)


async def collect(app: App, question_id: str) -> Question:
    """Wait until it has left the inbox. The caller hands the answer to the agent."""

    async def once_settled() -> Question | None:
        question = await app.db.read(lambda uow: find(uow.session, Question, question_id))
        return None if question.state is QuestionState.OPEN else question

    question = await app.events.until(
        once_settled, lambda e: isinstance(e, QuestionEvent) and e.question_id == question_id
    )
    if question.delivery and question.route is Route.REPLY:
        await app.db.write(hand_over, question_id)
        crash_point("question.collected")
    return question


def hand_over(uow: UnitOfWork, question_id: str) -> None:
    """The agent's next hook confirms it. A program without hooks is taken on trust."""
    question = uow.session.get_one(Question, question_id)
    if question.delivery in (Delivery.PENDING, Delivery.SENT):
        reports = question.run.has_turns
        lifecycle.set_delivery(uow, question, Delivery.SENT if reports else Delivery.DELIVERED)
        withdraw_message(uow, question)
        status.settle(uow, question.run)


def asked_by(uow: UnitOfWork, run: Run, asked: Dialog | PlanProposed, key: str) -> Question | None:
    alike = lifecycle.of_run(uow, run.id, Question.fingerprint == asked.fingerprint)
    return next((question for question in alike if key in question.keys), None)


def store(uow: UnitOfWork, run: Run, asked: Dialog, key: str, *, has_dialog: bool) -> Question:
    """A new question, or the one that the agent asked before and has no answer to yet."""
    draft = _describe(uow, run, asked)
    earlier = _adoptable(uow, run, draft, has_dialog)
    question = earlier or draft
    question.keys = [*(question.keys or ()), key]
    question.launch_id, question.route = run.launch_id, asked.route
    question.has_dialog, question.dialog_seen = has_dialog, False
    if earlier is None:
        question.run, question.created_at = run, uow.now
        uow.add(question)
    elif earlier.state is QuestionState.ANSWERED:
        withdraw_message(uow, earlier)
        lifecycle.set_delivery(uow, earlier, Delivery.PENDING)
        return earlier
    if isinstance(asked, PermissionAsked) and rules.is_allowed(uow, run, asked):
        lifecycle.record_answer(uow, question, [Decision.ALLOW], AnsweredIn.RULE)
    elif earlier is None:
        lifecycle.announce(uow, question)
    return question


def _store_ask(uow: UnitOfWork, run_id: str, new: Ask, key: str) -> str:
    run, text = get_run(uow, run_id), new.text.strip()
    if not text:
        raise InvalidInput("The question is empty. Say what you need to know.")
    choices = tuple(map(Choice, dict.fromkeys(new.choices)))
    asked = Asked((QuestionPart(text, choices=choices),), fingerprint(text))
    if known := asked_by(uow, run, asked, key):
        return known.id
    if run.process is Process.ENDED or run.wanted is Wanted.STOPPED:
        raise Conflict(f"Run {run.id} has ended, so it cannot ask.", code="run_ended")
    question = store(uow, run, asked, key, has_dialog=False)
    if len(lifecycle.of_run(uow, run.id, lifecycle.IS_OPEN)) > MOST_OPEN:
        raise TooManyRequests(f"This run has {MOST_OPEN} open questions. Wait for their answers.")
    status.refresh_if_live(uow, run)
    return question.id


def _adoptable(uow: UnitOfWork, run: Run, draft: Question, has_dialog: bool) -> Question | None:
    roundabout = Question.message_id.is_not(None) | (Question.launch_id != run.launch_id)
    unheard = lifecycle.IS_UNSETTLED | ((Question.delivery == Delivery.SENT) & roundabout)
    for earlier in lifecycle.of_run(
        uow, run.id, unheard, Question.fingerprint == draft.fingerprint
    ):
        if has_dialog and earlier.has_dialog and not earlier.is_orphan:
            continue  # two dialogs need two answers, however alike
        # A command is all there is to judge; leave to write a file covers only that content.
        same_act = earlier.tool == "Bash" or earlier.detail == draft.detail
        if same_act and _labels(earlier) == _labels(draft):
            return earlier
    return None


def _labels(question: Question) -> list[list[str]]:
    return [[choice.label for choice in part.choices] for part in question.parts]


def withdraw_message(uow: UnitOfWork, question: Question) -> None:
    message_id, question.message_id = question.message_id, None
    if message_id:
        messages.withdraw(uow, uow.session.get_one(Message, message_id))


def _describe(uow: UnitOfWork, run: Run, asked: Dialog) -> Question:
    if isinstance(asked, Asked):
        return Question(
            kind=QuestionKind.QUESTION,
            stored_parts=stored(asked.parts),
            detail="",
            fingerprint=asked.fingerprint,
        )
    what = "a connection to" if asked.tool == NETWORK else f"{asked.tool}:"
    if asked.leaves_sandbox and run.launch.permission_mode is PermissionMode.AUTO:
        what = f"{asked.tool} outside the sandbox:"
    elif asked.tool == "apply_patch" and run.worktree and f"{run.project.folder}/" in asked.subject:
        what = "a change to your own checkout:"
    choices = (
        Choice(Decision.ALLOW, "For this run" if asked.tool == NETWORK else "This once"),
        Choice(Decision.ALWAYS, f"Allow {rules.offer(asked)} from now on"),
        Choice(Decision.DENY, "A reason may follow"),
    )
    return Question(
        kind=QuestionKind.PERMISSION,
        stored_parts=stored([QuestionPart(f"Allow {what} {asked.summary}", "", choices)]),
        detail=_shortened(asked.detail),
        tool=asked.tool,
        subject=_shortened(asked.subject),
        scope=rules.scope_of(uow, run, asked),
        fingerprint=asked.fingerprint,
    )


def stored(parts: Sequence[QuestionPart]) -> list[dict[str, object]]:
    return [asdict(part) | {"text": _shortened(part.text)} for part in parts]


def _shortened(text: str) -> str:
    if (extra := len(text) - LONGEST_TEXT) <= 0:
        return text
    return f"{text[:LONGEST_TEXT]}\n[and {extra:,} more characters, which the terminal shows]"
