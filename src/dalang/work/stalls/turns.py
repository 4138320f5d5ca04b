"""Following a run's turns: who began each, and how it ended."""

import sqlalchemy as sa

from dalang.agents.signals import (
    PromptSubmitted,
    SubagentFinished,
    SubagentStarted,
    ToolStarted,
    TurnEnded,
    TurnInterrupted,
)
from dalang.agents.subagents import DELEGATE
from dalang.core.actors import SYSTEM
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import Message
from dalang.runs.runs.api import Holdup, HookCall, Run, RunEnded, RunFiles, status
from dalang.work.scheduler.api import HoldLifted
from dalang.work.stalls import background, inbox, nudges, reminders, retries
from dalang.work.stalls.models import Stall, Turn, TurnState
from dalang.work.tasks.api import PhaseReported, Stage, StageChanged, Task

LONGEST_WORDS = 4000
MOST_SUBAGENTS = 200


def follow_hook(uow: UnitOfWork, call: HookCall) -> None:
    signal, subagent = call.report.signal, call.report.subagent
    of_a_turn = PromptSubmitted | ToolStarted | TurnEnded | TurnInterrupted
    if not isinstance(signal, of_a_turn | SubagentStarted | SubagentFinished):
        return
    known = uow.session.get(Turn, call.run.id)
    turn = known or uow.add(Turn(run=call.run))
    if subagent:
        _follow_subagent(turn, subagent.id, isinstance(signal, SubagentFinished | TurnEnded))
    elif isinstance(signal, PromptSubmitted):
        _begin(uow, turn, call, signal, is_first=known is None)
    elif isinstance(signal, ToolStarted):
        _note_work(uow, turn, signal)
    elif isinstance(signal, TurnEnded):
        _end(uow, turn, call, signal)
    elif isinstance(signal, TurnInterrupted) and turn.state is TurnState.OPEN:
        turn.state = TurnState.INTERRUPTED  # a person's wish, so nothing follows from it


def _follow_subagent(turn: Turn, subagent_id: str, has_ended: bool) -> None:
    if has_ended:
        turn.subagents = [each for each in turn.subagents if each != subagent_id]
    elif subagent_id not in turn.subagents:
        others = [each for each in turn.subagents if each != background.STARTING]
        turn.subagents = [*others, subagent_id][-MOST_SUBAGENTS:]


def _begin(
    uow: UnitOfWork, turn: Turn, call: HookCall, prompt: PromptSubmitted, *, is_first: bool
) -> None:
    run, due = call.run, turn.due_at if call.run.holdup is Holdup.BACKGROUND else None
    taken = sa.select(Message).filter_by(run_id=run.id, receipt=call.delivery_id)
    message = uow.session.scalar(taken)
    is_news = not prompt.by_cli and not (message and message.id == turn.message_id)
    is_own = message.sender == str(SYSTEM) if message else prompt.by_cli
    _reopen(uow, turn, keeps_question=is_own and turn.stall is Stall.ASKED)
    if prompt.by_cli:
        turn.due_at = due  # or a command that keeps waking its agent would be waited for for ever
    if is_news:
        is_launch = is_first and RunFiles(uow.home, run.id, run.launch_id).prompt.exists()
        turn.typed = message is None and not is_launch
        turn.reminded_of, turn.told_of_background, turn.ignores_background = None, False, False


def _reopen(uow: UnitOfWork, turn: Turn, *, keeps_question: bool) -> None:
    turn.state = TurnState.OPEN
    nudges.end_wait(uow, turn)
    nudges.take_back(uow, turn)
    if not keeps_question:
        inbox.withdraw(uow, turn, "Its agent has gone on.")


def _note_work(uow: UnitOfWork, turn: Turn, tool: ToolStarted) -> None:
    if turn.state is not TurnState.OPEN:  # a hook sent it back, with no prompt
        _reopen(uow, turn, keeps_question=turn.stall is Stall.ASKED)
    _note_success(uow, turn)
    turn.due_at = None
    if tool.known_as == DELEGATE and background.STARTING not in turn.subagents:
        turn.subagents = [*turn.subagents, background.STARTING]


def _note_success(uow: UnitOfWork, turn: Turn) -> None:
    if turn.failures:
        turn.failures = 0
        uow.record(HoldLifted())


def _end(uow: UnitOfWork, turn: Turn, call: HookCall, ended: TurnEnded) -> None:
    turn.last_words, turn.run.holdup = ended.last_message.strip()[-LONGEST_WORDS:], None
    if ended.error:
        turn.state, turn.last_words = TurnState.FAILED, turn.last_words or ended.error[:200]
        retries.after_failure(uow, turn, call.adapter, ended.failure)
        return
    turn.state = TurnState.ENDED
    _note_success(uow, turn)
    if ended.subagents is not None:
        turn.subagents = list(ended.subagents[:MOST_SUBAGENTS])
    task = reminders.task_of(uow, turn.run)
    if task and not reminders.awaits_answer(uow, task, turn):
        background.wait_if_any(uow, turn)


def is_outstanding(_uow: UnitOfWork, run: Run) -> bool:
    return run.holdup is not None


def on_phase_reported(uow: UnitOfWork, reported: PhaseReported) -> None:
    turn = uow.session.get(Turn, reported.run_id) if reported.run_id else None
    if turn and turn.stall in (Stall.ASKED, Stall.STOPPED):
        inbox.withdraw(uow, turn, "Its agent has gone on.")


def on_stage_changed(uow: UnitOfWork, changed: StageChanged) -> None:
    """A person has said that the task is done as it stands."""
    turn = uow.session.get(Turn, changed.run_id) if changed.run_id else None
    if turn and changed.stage is Stage.DONE and uow.session.get_one(Task, changed.task_id).done_by:
        inbox.withdraw(uow, turn, "The task was marked done.")
        nudges.end_wait(uow, turn)
        nudges.take_back(uow, turn)
        status.refresh_if_live(uow, turn.run)


def on_run_ended(uow: UnitOfWork, ended: RunEnded) -> None:
    """Its next launch has a prompt of its own. Only what the agent asked is still worth asking."""
    if turn := uow.session.get(Turn, ended.run_id):
        _reopen(uow, turn, keeps_question=turn.stall is Stall.ASKED)
        uow.session.delete(turn)
        uow.session.flush()
