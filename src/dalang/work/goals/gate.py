"""The gate's changes of state. Each happens inside the transaction of what caused it."""

from dalang.agents.registry import ADAPTERS
from dalang.agents.signals import (
    Asked,
    Choice,
    PromptSubmitted,
    QuestionPart,
    Route,
    TurnEnded,
    TurnInterrupted,
    fingerprint,
)
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages import api as messages
from dalang.runs.questions.api import (
    Delivery,
    Question,
    QuestionAnswered,
    QuestionClosed,
    intake,
    lifecycle,
)
from dalang.runs.runs.api import HookCall, Run, RunEnded, RunSettled, Wanted, status
from dalang.work.checkpoints.api import Pause
from dalang.work.goals.checks import Verdict
from dalang.work.goals.events import GoalChanged
from dalang.work.goals.models import Goal, GoalState
from dalang.work.tasks.api import Stage, Task

MOST_ROUNDS = 25
KEEP_GOING, STOP_CHECKING = "Keep going", "Stop checking"
_CHOICES = (
    Choice(KEEP_GOING, "Send the agent back to work"),
    Choice(STOP_CHECKING, "Take the agent's word for when it is done"),
)
_AT_REST = (GoalState.ASKING, GoalState.WAIVED)


def applies(task: Task | None, run: Run) -> bool:
    if task is None or not (task.goal_mode and run.has_turns):
        return False
    return not task.deleted_at and task.stage in (Stage.PLANNING, Stage.EXECUTING)


def _goal_of(uow: UnitOfWork, run: Run) -> Goal | None:
    if not (run.task_id and applies(uow.session.get(Task, run.task_id), run)):
        return None
    return uow.session.get(Goal, run.id) or uow.add(Goal(run=run))


def lets_finish(uow: UnitOfWork, task: Task) -> bool:
    goal = _goal_of(uow, task.run) if task.run else None
    return goal is None or goal.state in (GoalState.MET, GoalState.WAIVED)


def follow_hook(uow: UnitOfWork, call: HookCall) -> None:
    signal = call.report.signal
    is_of_a_turn = isinstance(signal, PromptSubmitted | TurnInterrupted | TurnEnded)
    if not is_of_a_turn or call.report.from_subagent:
        return
    if (goal := _goal_of(uow, call.run)) is None or goal.state in _AT_REST:
        return
    if isinstance(signal, PromptSubmitted):
        goal.in_a_row = 0
        _enter(uow, goal, GoalState.OPEN)
    elif not isinstance(signal, TurnEnded) or signal.error:
        _enter(uow, goal, GoalState.INTERRUPTED)
    else:
        _enter(uow, goal, GoalState.OPEN)
        if not status.has_outstanding(uow, call.run):
            _begin_check(uow, goal, call.delivery_id)


def on_settled(uow: UnitOfWork, settled: RunSettled) -> None:
    """A turn that ended with a message on its way was not checked, and that message never came."""
    goal = _goal_of(uow, uow.session.get_one(Run, settled.run_id))
    if goal and goal.state is GoalState.OPEN:
        _begin_check(uow, goal, None)


def _is_free_to_work(uow: UnitOfWork, run: Run) -> bool:
    is_pausing = uow.session.get(Pause, run.id) is not None
    return run.wanted is Wanted.RUNNING and not (run.waiting or is_pausing)


def _begin_check(uow: UnitOfWork, goal: Goal, hook: str | None) -> None:
    if not _is_free_to_work(uow, goal.run):
        return
    goal.check_id, goal.hook_waits, goal.reply = hook or new_id(), hook is not None, None
    goal.run.busy = goal.hook_waits  # its turn is not over while its hook waits
    _enter(uow, goal, GoalState.CHECKING)
    status.refresh(uow, goal.run, "Checking the goal.")


def conclude(uow: UnitOfWork, run_id: str, check_id: str, verdict: Verdict | str) -> None:
    """In place of a verdict, why there is none."""
    goal = uow.session.get(Goal, run_id)
    if not (goal and goal.state is GoalState.CHECKING and goal.check_id == check_id):
        return
    run, goal.finding = goal.run, verdict if isinstance(verdict, str) else verdict.finding
    run.busy, goes_on = False, _goal_of(uow, run) is not None and _is_free_to_work(uow, run)
    if isinstance(verdict, Verdict) and verdict.instruction is None:
        goal.rounds = 0
        _enter(uow, goal, GoalState.MET)
    elif not goes_on or messages.is_outstanding(uow, run):
        _enter(uow, goal, GoalState.OPEN)
    elif isinstance(verdict, str):
        _ask(uow, goal, f"Dalang could not check the goal. {verdict}")
    elif goal.rounds >= MOST_ROUNDS:
        text = f"The goal is not met, though the agent was sent back {goal.rounds} times."
        _ask(uow, goal, f"{text} {goal.finding}")
    else:
        _send_back(uow, goal, verdict.instruction or verdict.finding)
    status.settle(uow, run)


def _send_back(uow: UnitOfWork, goal: Goal, instruction: str) -> None:
    run, most = goal.run, ADAPTERS[goal.run.agent_kind].most_continuations
    goal.rounds, goal.in_a_row = goal.rounds + 1, goal.in_a_row + 1
    if goal.hook_waits and (most is None or goal.in_a_row <= most):
        goal.reply, run.busy = instruction, True
    else:
        messages.enqueue(uow, run, instruction)
    _enter(uow, goal, GoalState.SENT_BACK)
    status.refresh(uow, run, f"Sent back ({goal.rounds} of {MOST_ROUNDS}). {goal.finding}"[:500])


def _ask(uow: UnitOfWork, goal: Goal, text: str) -> None:
    # The prefix keeps it from being answered for the person: a loop needs someone outside it.
    mark = f"human:{fingerprint(goal.check_id or '')}"
    asked = Asked((QuestionPart(text, "Goal", _CHOICES),), mark, Route.MESSAGE)
    question = intake.store(uow, goal.run, asked, mark, has_dialog=False)
    question.takes_prompt, goal.question_id = True, question.id
    _enter(uow, goal, GoalState.ASKING)


def on_question_over(uow: UnitOfWork, event: QuestionAnswered | QuestionClosed) -> None:
    """Any answer but one goes to the agent as a message, and buys it as many rounds again."""
    goal = uow.session.get(Goal, event.run_id)
    if not (goal and goal.question_id == event.question_id):
        return
    question, goal.question_id = uow.session.get_one(Question, event.question_id), None
    goal.rounds = goal.in_a_row = 0
    if question.answer == STOP_CHECKING:
        lifecycle.set_delivery(uow, question, Delivery.DELIVERED)
    _enter(uow, goal, GoalState.WAIVED if question.answer == STOP_CHECKING else GoalState.OPEN)


def on_run_ended(uow: UnitOfWork, ended: RunEnded) -> None:
    goal = uow.session.get(Goal, ended.run_id)
    if goal and goal.state in (GoalState.CHECKING, GoalState.SENT_BACK):
        _enter(uow, goal, GoalState.OPEN)


def _enter(uow: UnitOfWork, goal: Goal, state: GoalState) -> None:
    if goal.state is not state:
        goal.state = state
        uow.record(GoalChanged(state=state, finding=goal.finding, **goal.run.subjects()))
