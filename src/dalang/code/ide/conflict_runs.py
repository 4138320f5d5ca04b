"""Handing an operation's conflict to an agent run, in the worktree where git stopped."""

import sqlalchemy as sa

from dalang.agents.base import Adapter
from dalang.base.prompts.api import load_prompts
from dalang.code.ide.git_steps import MOST_CONFLICTS
from dalang.code.ide.models import Operation, OperationState
from dalang.code.ide.operations import get_operation, require_state, set_state, view
from dalang.code.ide.schemas import OperationOut
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import enqueue
from dalang.runs.runs.api import (
    Cause,
    LaunchPlan,
    Outcome,
    Process,
    Run,
    RunEnded,
    RunKind,
    RunSettled,
    choose_adapter,
    create_run,
    relaunch,
    require_ready,
)
from dalang.runs.worktrees.api import get_worktree
from dalang.work.repairs.api import ConflictRunSettings


async def hand_to_agent(app: App, actor: Actor, operation_id: str) -> OperationOut:
    """The agent, model and effort are those of `[conflict_run]`; a request cannot choose."""
    operation = await app.db.read(get_operation, operation_id)
    require_state(operation, OperationState.CONFLICT)
    chosen = app.settings.of(ConflictRunSettings).choice.agent or operation.project.agent
    adapter = choose_adapter(app.settings, chosen, operation.project)
    await require_ready(app, adapter)
    return await app.db.write(_start_run, actor, operation.id, adapter)


def _start_run(uow: UnitOfWork, actor: Actor, operation_id: str, adapter: Adapter) -> OperationOut:
    operation = get_operation(uow, operation_id)
    require_state(operation, OperationState.CONFLICT)
    if operation.run and operation.run.process is not Process.ENDED:
        raise Conflict(f"Run {operation.run_id} still has it. Send it a message, or stop it first.")
    worktree = get_worktree(uow, str(operation.worktree_id))
    worktree.is_set_up = True  # `setup` would trip over a lock file that is in conflict
    operation.run = create_run(
        uow,
        actor,
        RunKind.AGENT,
        f"Resolve: {operation.title}",
        operation.project,
        adapter,
        worktree=worktree,
        choice=uow.settings.of(ConflictRunSettings).choice,
    )
    operation.run_id, operation.with_agent = operation.run.id, True
    set_state(uow, operation, OperationState.RESOLVING, by=actor)
    return view(uow, operation)


def send_next(uow: UnitOfWork, operation: Operation, run: Run, text: str) -> None:
    """A rebase may stop at each of its commits."""
    set_state(uow, operation, OperationState.RESOLVING)
    if run.process is Process.ENDED:
        relaunch(uow, SYSTEM, run, Cause.RESUME)
    else:
        enqueue(uow, run, text)


async def briefing(operation: Operation, conflicts: list[str]) -> str:
    return (await load_prompts(operation.project)).render(
        "ide/conflict", operation=operation.title, conflicts=conflicts[:MOST_CONFLICTS]
    )


async def brief(app: App, launch: LaunchPlan) -> None:
    operation = None if launch.run.task_id else await app.db.read(_waiting_for, launch.run.id)
    if operation:
        launch.prompt.append(await briefing(operation, operation.conflicts))


def on_settled(uow: UnitOfWork, settled: RunSettled) -> None:
    if operation := _waiting_for(uow, settled.run_id):
        set_state(uow, operation, OperationState.RUNNING)


def on_run_ended(uow: UnitOfWork, ended: RunEnded) -> None:
    if not (operation := _waiting_for(uow, ended.run_id)):
        return
    if ended.outcome is Outcome.COMPLETED:
        set_state(uow, operation, OperationState.RUNNING)
    elif ended.outcome is not Outcome.INTERRUPTED and operation.state is OperationState.RESOLVING:
        set_state(uow, operation, OperationState.CONFLICT, "Its run ended before it had finished.")


def _waiting_for(uow: UnitOfWork, run_id: str) -> Operation | None:
    """Also one that the agent left in conflict, since a person may have helped it on."""
    waits = Operation.state.in_([OperationState.RESOLVING, OperationState.CONFLICT])
    return uow.session.scalar(sa.select(Operation).where(Operation.run_id == run_id, waits))
