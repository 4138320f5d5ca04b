"""A task's agent has come to rest too early: one reminder, and then the inbox."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from dalang.agents.signals import Choice
from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Run, RunKind, RunSettled, RunStatus, Wanted, session_of, status
from dalang.work.checkpoints.api import Pause
from dalang.work.stalls import inbox, nudges, prose
from dalang.work.stalls.events import WaitBegan
from dalang.work.stalls.models import Stall, Turn, TurnState
from dalang.work.stalls.settings import StallSettings
from dalang.work.tasks.api import FINISH_GATES, PLANNED_FLOWS, Stage, Task, describe_open

#: How long a person who typed in the terminal may be away before the agent is reminded.
CHAT_PAUSE = timedelta(minutes=5)
#: A Stop hook of the user's may send the agent back, and a notification cannot be called back.
QUESTION_PAUSE = timedelta(seconds=3)
_WATCHED_SECONDS = 60
_ASK = (
    "If you need a decision of the user's, ask with your question tool or `dalang ask`. "
    "Otherwise go on with the work."
)
_GO_ON = Choice("Go on", "Send it back to work")


def task_of(uow: UnitOfWork, run: Run) -> Task | None:
    """None unless the end of this run's turn may finish a task."""
    task = uow.session.get(Task, run.task_id) if run.kind is RunKind.TASK and run.task_id else None
    if task is None or task.deleted_at or task.stage is Stage.CANCELLED:
        return None
    is_wanted = run.wanted is Wanted.RUNNING and not uow.session.get(Pause, run.id)
    return task if is_wanted and (not task.done_by or _is_repairing(task)) else None


def awaits_answer(uow: UnitOfWork, task: Task, turn: Turn) -> bool:
    """Whether its last message is a question that its work depends on."""
    is_unfinished = _is_repairing(task) or _what_is_left(task) is not None
    return uow.settings.of(StallSettings).remind and is_unfinished and prose.asks(turn.last_words)


def lets_finish(uow: UnitOfWork, task: Task) -> bool:
    """A repair has no phase to leave unreported, so only its question shows that it is not over."""
    turn = uow.session.get(Turn, task.run_id) if task.run_id else None
    return not (turn and turn.state is TurnState.ENDED and awaits_answer(uow, task, turn))


def on_settled(uow: UnitOfWork, settled: RunSettled) -> None:
    turn = uow.session.get(Turn, settled.run_id)
    if not (turn and turn.state is TurnState.ENDED and uow.settings.of(StallSettings).remind):
        return
    if (task := task_of(uow, turn.run)) is None or _is_in_other_hands(uow, task, turn.run):
        return
    left, is_asking = _what_is_left(task), awaits_answer(uow, task, turn)
    if turn.typed and (left or is_asking):
        nudges.wait_until(uow, turn, turn.due_at or uow.now + CHAT_PAUSE, None)
    elif is_asking and (due := _at_rest_since(uow, turn.run) + QUESTION_PAUSE) > uow.now:
        nudges.wait_until(uow, turn, due, None)
    elif is_asking:
        inbox.ask(uow, turn, Stall.ASKED, turn.last_words)
    elif left and left != turn.reminded_of:
        turn.reminded_of, turn.words_before_reminder = left, turn.last_words
        nudges.tell(uow, turn, _reminder(task, left), f"{left} Its agent is being reminded.")
    elif left:
        _give_up(uow, task, turn, left)


def _at_rest_since(uow: UnitOfWork, run: Run) -> datetime:
    """In the transaction that ends a turn, its stored status is still that of the turn."""
    return run.status_since if run.status is RunStatus.IDLE else uow.now


def _is_repairing(task: Task) -> bool:
    return bool(task.landing and task.landing.get("repairing"))


def _owes_plan(task: Task) -> bool:
    """The other flows hand theirs in by reporting a phase."""
    return task.needs_plan and task.flow not in PLANNED_FLOWS


def _what_is_left(task: Task) -> str | None:
    if task.stage is Stage.DONE:
        return None
    if _owes_plan(task):
        return "No plan has been presented for approval."
    if task.next_phase:
        return f"The phase {task.next_phase} is not reported."
    return describe_open(task.open_boxes) if task.open_boxes else None


def _is_in_other_hands(uow: UnitOfWork, task: Task, run: Run) -> bool:
    """Such as goal mode's, which sends the agent back itself."""
    gates = (gate for gate in uow.plugins.get(FINISH_GATES) if gate is not lets_finish)
    return (
        status.derive(run) is not RunStatus.IDLE
        or status.has_outstanding(uow, run)
        or not all(passes(uow, task) for passes in gates)
    )


def _reminder(task: Task, left: str) -> str:
    if _owes_plan(task):
        how = "Present it, whole, as your instructions say."
    elif task.next_phase:
        how = "If it is finished, call the dalang tool `phase_done` (or run `dalang phase done`)."
    else:
        how = "Tick each box whose work is finished."
    return f"Your turn ended, but the task is not done. {left} {how} {_ASK}"


def _give_up(uow: UnitOfWork, task: Task, turn: Turn, left: str) -> None:
    said = [
        words for words in dict.fromkeys((turn.words_before_reminder, turn.last_words)) if words
    ]
    if question := next(filter(prose.asks_or_offers, reversed(said)), None):
        inbox.ask(uow, turn, Stall.ASKED, question)
        return
    paragraphs = [
        f"Its agent has stopped, and a reminder did not help. {left}",
        *(f"It said: {words}" for words in said),
        f"Tell it what to do, or take the work as it is: dalang task done {task.id}",
    ]
    inbox.ask(uow, turn, Stall.STOPPED, "\n\n".join(paragraphs), _GO_ON)


_PAUSED = (
    sa.select(Turn)
    .join(Run)
    .where(Turn.state == TurnState.ENDED, Turn.due_at.is_not(None))
    .where(Run.holdup.is_(None))
)


def _paused(uow: UnitOfWork, run_id: str) -> Turn | None:
    return uow.session.scalar(_PAUSED.where(Turn.run_id == run_id))


def _end_pause(uow: UnitOfWork, run_id: str) -> None:
    if (turn := _paused(uow, run_id)) and turn.due_at and turn.due_at <= uow.now:
        turn.typed, turn.due_at = False, None
        status.settle(uow, turn.run)


async def _step(app: App, run_id: str) -> float | None:
    turn = await app.db.read(_paused, run_id)
    if turn is None or turn.due_at is None:
        return None
    if (left := (turn.due_at - app.clock()).total_seconds()) > 0:
        return left
    if turn.typed and (turn.run.draft or await session_of(app, turn.run).has_viewer()):
        return _WATCHED_SECONDS
    await app.db.write(_end_pause, run_id)
    return None


RECONCILER = Reconciler(
    "reminders",
    lambda uow: [turn.run_id for turn in uow.session.scalars(_PAUSED)],
    _step,
    [wake_on(WaitBegan, lambda event: event.run_id)],
)
