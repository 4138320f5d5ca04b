"""The items that Dalang knows of itself: from hooks, questions, messages and launches."""

import sqlalchemy as sa

from dalang.agents.conversation import Entry, ItemKind, ToolStatus
from dalang.agents.signals import ConversationStarted, ToolFinished, ToolStarted
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.conversation import sources, store, words
from dalang.runs.conversation.models import Item, Source
from dalang.runs.messages.api import Message, MessageChanged, MessageState
from dalang.runs.questions.api import Question, QuestionEvent, QuestionKind, QuestionOpened
from dalang.runs.runs.api import (
    Cause,
    Continuity,
    HookCall,
    Outcome,
    Run,
    RunEnded,
    RunLaunched,
    ToolRefused,
    get_run,
)

_CAUSES = {
    Cause.RECOVERY: "was started again after a crash",
    Cause.HANDOVER: "took over",
    Cause.REFRESH: "was given a fresh context",
}
_ENDS = {
    Outcome.FAILED: "The agent failed.",
    Outcome.STOPPED: "The run was stopped.",
    Outcome.INTERRUPTED: "The agent's process was lost.",
}


def follow_hook(uow: UnitOfWork, call: HookCall) -> None:
    run, report = call.run, call.report
    if report.transcript_path and not isinstance(report.signal, ToolStarted | ToolFinished):
        is_cleared = isinstance(report.signal, ConversationStarted) and run.acknowledged
        if is_cleared and not uow.session.get(Source, (run.id, report.transcript_path)):
            _notice(uow, run, report.transcript_path, "A new conversation began.")
        sources.note(uow, run, report.transcript_path)
    if report.entries:
        store.store(uow, run, report.entries, report.subagent.id if report.subagent else None)


def follow_refusal(uow: UnitOfWork, refused: ToolRefused) -> None:
    denied = Entry(refused.call, output=refused.reason, status=ToolStatus.DENIED)
    store.store(uow, get_run(uow, refused.run_id), [denied])


def follow_question(uow: UnitOfWork, event: QuestionEvent) -> None:
    question = uow.session.get_one(Question, event.question_id)
    run, key = question.run, f"question:{question.id}"
    item = uow.session.scalar(sa.select(Item).filter_by(run_id=run.id, key=key))
    if item is None and isinstance(event, QuestionOpened):
        is_plan = question.kind is QuestionKind.PLAN
        item = Item(run_id=run.id, key=key, thread="", at=uow.now, question_id=question.id)
        item.kind = ItemKind.PLAN if is_plan else ItemKind.QUESTION
        item.text = question.detail if is_plan else question.text
    if item:
        words.index(uow, run.id, [item.text, *question.answers])
        store.announce(uow, run, [item])


def follow_message(uow: UnitOfWork, changed: MessageChanged) -> None:
    """An agent with turns reports its prompts itself."""
    if changed.state is MessageState.SENT:
        message = uow.session.get_one(Message, changed.message_id)
        if not message.run.has_turns:
            said = Entry(message.id, ItemKind.USER, text=message.text, author=message.sender)
            store.store(uow, message.run, [said])


def follow_launch(uow: UnitOfWork, launched: RunLaunched) -> None:
    run = get_run(uow, launched.run_id)
    if run.launch.cause is not Cause.START:
        how = " from the checkpoint" if launched.continuity is Continuity.CHECKPOINT else ""
        text = f"{run.agent} {_CAUSES.get(run.launch.cause, 'went on')}{how}."
        at = run.launch.requested_at
        store.store(uow, run, [Entry(f"launch:{launched.launch_id}", ItemKind.NOTICE, at, text)])


def follow_end(uow: UnitOfWork, ended: RunEnded) -> None:
    run = get_run(uow, ended.run_id)
    store.cut_off(uow, run)
    if text := _ENDS.get(ended.outcome):
        _notice(uow, run, f"end:{ended.launch_id}", text)


def _notice(uow: UnitOfWork, run: Run, key: str, text: str) -> None:
    store.store(uow, run, [Entry(key, ItemKind.NOTICE, text=text)])
