"""The slow side of the gate: running a check, and the hook that waits for its result."""

import sqlalchemy as sa

from dalang.agents.hooks import ContinueTurn
from dalang.agents.signals import TurnEnded
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.errors import DalangError, Unavailable
from dalang.core.events import Event
from dalang.core.reconcile import Reconciler, wake_on
from dalang.runs.runs.api import HookCall, LaunchPlan
from dalang.work.goals import checks, gate
from dalang.work.goals.events import GoalChanged
from dalang.work.goals.models import Goal, GoalState
from dalang.work.tasks.api import get_task


async def brief(app: App, launch: LaunchPlan) -> None:
    task = await app.db.read(get_task, launch.run.task_id) if launch.run.task_id else None
    if task and task.goal_mode and launch.adapter.has_turns:
        rules = launch.prompts.render("goals/rules", condition=task.goal_condition or "")
        launch.instructions.append(rules)
        launch.holds_turn_end = True


async def respond(app: App, call: HookCall) -> ContinueTurn | None:
    if not (isinstance(call.report.signal, TurnEnded) and call.run.task_id):
        return None

    async def reply() -> str | None:
        goal = await _read(app, call.run.id)
        if goal is None or goal.check_id != call.delivery_id:
            return ""
        return None if goal.state is GoalState.CHECKING else goal.reply or ""

    text = await app.events.until(reply, lambda event: _is_about(event, call.run.id))
    return ContinueTurn(text) if text else None


async def _step(app: App, run_id: str) -> None:
    goal = await _read(app, run_id)
    if not (goal and goal.state is GoalState.CHECKING and goal.check_id):
        return

    async def called_off() -> bool:
        now = await _read(app, run_id)
        return not (now and now.state is GoalState.CHECKING and now.check_id == goal.check_id)

    verdict = await app.events.unless(
        _check(app, goal), called_off, lambda event: _is_about(event, run_id)
    )
    if verdict is not None:
        crash_point("goal.checked")
        await app.db.write(gate.conclude, run_id, goal.check_id, verdict)


async def _check(app: App, goal: Goal) -> checks.Verdict | str:
    run = goal.run
    if run.task_id is None or run.worktree is None:
        return "Its run has no task."
    try:
        return await checks.check(app, await app.db.read(get_task, run.task_id), run, run.worktree)
    except Unavailable:
        raise
    except DalangError as error:
        return error.message


async def _read(app: App, run_id: str) -> Goal | None:
    return await app.db.read(lambda uow: uow.session.get(Goal, run_id))


def _is_about(event: Event, run_id: str) -> bool:
    return isinstance(event, GoalChanged) and event.run_id == run_id


RECONCILER = Reconciler(
    "goals",
    lambda uow: uow.session.scalars(sa.select(Goal.run_id).where(Goal.state == GoalState.CHECKING)),
    _step,
    [wake_on(GoalChanged, lambda e: e.run_id if e.state is GoalState.CHECKING else None)],
)
