"""What an agent's hooks mean for its questions, and what a hook that asked is told."""

from collections.abc import Sequence

from dalang.agents.hooks import Answer, ApprovePlan, Decide, HookReply
from dalang.agents.signals import (
    Asked,
    Dialog,
    PlanProposed,
    PromptSubmitted,
    Route,
    ToolFinished,
    ToolStarted,
    TurnEnded,
    TurnInterrupted,
)
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages import api as messages
from dalang.runs.questions import dialogs, intake, lifecycle, plans
from dalang.runs.questions.answers import Decision, Verdict
from dalang.runs.questions.models import AnsweredIn, Delivery, Question, QuestionKind, QuestionState
from dalang.runs.questions.schemas import LONGEST_TEXT
from dalang.runs.runs.api import HookCall, RunFiles, session_of


def follow_hook(uow: UnitOfWork, call: HookCall) -> None:
    run, signal = call.run, call.report.signal
    if _confirm_answers(uow, call):
        return
    if isinstance(signal, Dialog):
        has_dialog = signal.route is not Route.MESSAGE
        asked = intake.store(uow, run, signal, call.delivery_id, has_dialog=has_dialog)
        asked.from_subagent = call.report.from_subagent
        asked.takes_prompt = signal.route is Route.MESSAGE
    elif isinstance(signal, PlanProposed):
        plans.propose(uow, run, signal, call.delivery_id)
    current = Question.launch_id == run.launch_id
    for question in lifecycle.of_run(uow, run.id, lifecycle.IS_UNSETTLED, current):
        if question.kind is QuestionKind.DIALOG:
            if run.acknowledged and not (question.detail and _goes_on_behind(call)):
                lifecycle.close(uow, question, dialogs.SETTLED_IN_TERMINAL)
        elif isinstance(signal, ToolFinished):
            if question.has_dialog and question.fingerprint == signal.fingerprint:
                _tool_finished(uow, question, signal)
                return  # one call settles one dialog, though a second may be just like it
        elif isinstance(signal, PromptSubmitted) and not signal.by_cli:
            _prompt_submitted(uow, question, call, signal.text)
        elif isinstance(signal, TurnInterrupted | TurnEnded):
            _turn_over(uow, question, signal)


def _goes_on_behind(call: HookCall) -> bool:
    """Whether this can happen while a dialog stays up. Then only the screen tells of its end."""
    return not isinstance(call.report.signal, PromptSubmitted | Dialog | PlanProposed)


def _confirm_answers(uow: UnitOfWork, call: HookCall) -> bool:
    """An answer has arrived once the agent acts on it. True if that is all that this call says."""
    signal, current = call.report.signal, Question.launch_id == call.run.launch_id
    for question in lifecycle.of_run(uow, call.run.id, lifecycle.IS_UNCONFIRMED, current):
        if isinstance(signal, ToolStarted | TurnEnded | TurnInterrupted):
            lifecycle.set_delivery(uow, question, Delivery.DELIVERED)
        elif isinstance(signal, ToolFinished) and signal.fingerprint == question.fingerprint:
            if question.allows:  # whereas words have yet to reach the model
                lifecycle.set_delivery(uow, question, Delivery.DELIVERED)
            return True
    return False


def _tool_finished(uow: UnitOfWork, question: Question, finished: ToolFinished) -> None:
    is_permission = question.kind is QuestionKind.PERMISSION
    given: Sequence[str] = [Decision.ALLOW] if is_permission else finished.answers or ()
    if question.kind is QuestionKind.PLAN and given:
        given = [Verdict.APPROVE]
    if question.state is QuestionState.OPEN and any(given):
        lifecycle.record_answer(uow, question, given, AnsweredIn.TERMINAL)
    elif question.allows:
        lifecycle.set_delivery(uow, question, Delivery.DELIVERED)
    else:
        lifecycle.close(uow, question, dialogs.SETTLED_IN_TERMINAL)


def _prompt_submitted(uow: UnitOfWork, question: Question, call: HookCall, text: str) -> None:
    """Where the agent expects its answer as a message, what a person types next is that answer."""
    expected = question.takes_prompt and question.state is QuestionState.OPEN
    if expected and not messages.was_ours(uow, call):
        answer = text[:LONGEST_TEXT]
        if question.kind is QuestionKind.PLAN:
            answer, question.reason = plans.read_verdict([answer.strip() or Verdict.SEND_BACK])
        lifecycle.record_answer(uow, question, [answer], AnsweredIn.TERMINAL)


def _turn_over(uow: UnitOfWork, question: Question, signal: TurnInterrupted | TurnEnded) -> None:
    if question.route is Route.MESSAGE or question.from_subagent:
        return
    if isinstance(signal, TurnInterrupted):
        lifecycle.dialog_gone(uow, question, "It was dismissed in the terminal.")
    elif question.has_dialog:
        lifecycle.dialog_gone(uow, question, dialogs.SETTLED_IN_TERMINAL)
    else:
        # The CLI has put the waiting call in the background, where the model may never look.
        lifecycle.reroute_as_message(uow, question)


async def respond(app: App, call: HookCall) -> HookReply | None:
    asked = call.report.signal
    if not isinstance(asked, Dialog | PlanProposed):
        return None
    question = await app.db.read(intake.asked_by, call.run, asked, call.delivery_id)
    if question is None:
        return None
    crash_point("question.stored")
    if asked.route is Route.REPLY:
        session = session_of(app, call.run)
        with session.watching(lambda: dialogs.look_soon(app, call.run.id)):
            question = await intake.collect(app, question.id)
    elif question.state is QuestionState.OPEN:
        return None  # the CLI cannot show it to a person until this hook has returned
    else:
        await app.db.write(intake.hand_over, question.id)
    if question.answered_in in (None, AnsweredIn.TERMINAL):
        return None
    if isinstance(asked, PlanProposed):
        folder = RunFiles(app.home, call.run.id, call.run.launch_id).folder
        return ApprovePlan(folder) if question.allows else Decide(False, plans.in_words(question))
    if isinstance(asked, Asked):
        return Answer(question.answers)
    return Decide(question.allows, question.reason or "")
