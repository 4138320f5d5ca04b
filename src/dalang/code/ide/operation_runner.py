"""Work an operation out in a separate worktree, and only then move its branch."""

import sqlalchemy as sa

from dalang.base.projects.api import Tip
from dalang.code.ide import conflict_runs, git_steps, remotes
from dalang.code.ide.branches import LOCAL
from dalang.code.ide.events import OperationChanged
from dalang.code.ide.models import ENDED, Operation, OperationState
from dalang.code.ide.operations import get_operation, set_state, why_busy
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.worktrees.api import (
    WorktreeRemoved,
    add_checkout,
    discard_checkout,
    ensure_present,
    get_worktree,
    keep_copy,
    lock_of,
    plan_worktree,
)
from dalang.system.git import Git, name_some
from dalang.work.landing.api import local


class Blocked(Conflict):
    """The result is ready, but the branch cannot take it yet."""


async def _step(app: App, operation_id: str) -> None:
    operation = await app.db.read(lambda uow: uow.session.get(Operation, operation_id))
    if operation is None:  # the worktree that went was not an operation's
        return
    if operation.state in ENDED:
        await _tidy(app, operation)
    elif operation.state is OperationState.RUNNING:
        try:
            await _advance(app, operation)
        except Unavailable:
            raise
        except git_steps.Unresolved as error:
            await app.db.write(_stop, operation.id, OperationState.CONFLICT, error.message)
        except Blocked as error:
            await app.db.write(_stop, operation.id, OperationState.BLOCKED, error.message)
        except DalangError as error:
            await app.db.write(_stop, operation.id, OperationState.FAILED, error.message)


async def _advance(app: App, operation: Operation) -> None:
    if operation.other is None:
        other = await remotes.fetch_upstream(app, operation.project, operation.branch)
        operation = await app.db.write(_store, operation.id, other=other)
    after = operation.after
    if after is None and operation.worktree_id is None:
        after = await _try_in_scratch(app, operation)
    if after := after or await _work_on_conflict(app, operation):
        await _move(app, await app.db.write(_store, operation.id, after=after), after)


async def _try_in_scratch(app: App, operation: Operation) -> str | None:
    """The result, or None if there is a conflict."""
    git = Git(app.home.scratch / f"git-{operation.id}")
    await add_checkout(app, operation.project, git.folder, "--detach", operation.before)
    try:
        return (
            None
            if await git_steps.begin(git, operation)
            else await git_steps.result(git, operation)
        )
    finally:
        discard_checkout(app, operation.project, git.folder)


async def _work_on_conflict(app: App, operation: Operation) -> str | None:
    """A conflict may wait for days, so it is made again in a worktree that gets snapshots."""
    await app.db.write(_plan_worktree, operation.id)
    async with lock_of(app, operation.id):
        worktree = await ensure_present(app, operation.id)
        git = Git(worktree.path(app.home))
        if operation.conflicts:
            conflicts = await git_steps.go_on(git, operation)
        else:
            await git_steps.start_over(git, operation, worktree.branch)
            conflicts = await git_steps.begin(git, operation)
        if not conflicts:
            return await git_steps.result(git, operation)
    briefing = await conflict_runs.briefing(operation, conflicts) if operation.with_agent else None
    await app.db.write(_record_conflict, operation.id, conflicts, briefing)
    return None


async def _move(app: App, operation: Operation, after: str) -> None:
    project, branch, before = operation.project, operation.branch, operation.before
    present = await project.git.commit_of(LOCAL + branch)
    if present not in (before, after):
        raise Conflict(
            f"{branch} has moved meanwhile, so it was left alone. Start again, or take the "
            f"result from {await keep_copy(project.git, after)}."
        )
    if present != after:
        await _require_room(app, operation, after)
        if operation.rewrites:
            await app.db.write(_store, operation.id, copy_ref=await keep_copy(project.git, before))
        if complaint := await local.move(project, branch, before, after):
            raise Blocked(f"git would not move {branch}.\n{complaint}")
    note = f"{branch} was up to date." if after == before else None
    await app.db.write(_stop, operation.id, OperationState.DONE, note)


async def _require_room(app: App, operation: Operation, after: str) -> None:
    checkout = await local.inspect(operation.project, operation.branch)
    why = await app.db.read(why_busy, operation)
    if obstacle := await checkout.obstacle(operation.before, after):
        why = obstacle.reason
        if obstacle.files:
            why = (
                f"It would overwrite your uncommitted changes to {name_some(obstacle.files)} in "
                f"{checkout.folder}. Stash or move them, then continue."
            )
    if why:
        await keep_copy(operation.project.git, after)  # it may wait for longer than git keeps it
        raise Blocked(why)


async def _tidy(app: App, operation: Operation) -> None:
    """The worktree's own branch goes after the worktree, whose last snapshot has its commits."""
    if operation.worktree_id is None:
        return
    worktree = await app.db.read(get_worktree, operation.worktree_id)
    if not (worktree.on_disk or worktree.removing):
        await operation.project.git.run("update-ref", "-d", LOCAL + worktree.branch)
        await app.db.write(_store, operation.id, worktree_id=None)


def _store(uow: UnitOfWork, operation_id: str, /, **facts: str | None) -> Operation:
    operation = get_operation(uow, operation_id)
    for name, value in facts.items():
        setattr(operation, name, value)
    return operation


def _plan_worktree(uow: UnitOfWork, operation_id: str) -> None:
    operation = get_operation(uow, operation_id)
    if operation.worktree_id is None:
        base = Tip(operation.branch, operation.before)
        operation.worktree_id = plan_worktree(uow, operation.project, operation.id, base).id


def _record_conflict(
    uow: UnitOfWork, operation_id: str, conflicts: list[str], briefing: str | None
) -> None:
    operation = get_operation(uow, operation_id)
    if operation.state is OperationState.RUNNING:
        operation.conflicts = conflicts
        if briefing and operation.run:
            conflict_runs.send_next(uow, operation, operation.run, briefing)
        else:
            set_state(
                uow, operation, OperationState.CONFLICT, f"Conflict in {name_some(conflicts)}."
            )


def _stop(uow: UnitOfWork, operation_id: str, state: OperationState, reason: str | None) -> None:
    if (operation := get_operation(uow, operation_id)).state is OperationState.RUNNING:
        set_state(uow, operation, state, reason)


_HAS_WORK = (Operation.state == OperationState.RUNNING) | (
    Operation.state.in_(ENDED) & Operation.worktree_id.is_not(None)
)
RECONCILER = Reconciler(
    "git operations",
    lambda uow: uow.session.scalars(sa.select(Operation.id).where(_HAS_WORK)),
    _step,
    [
        wake_on(OperationChanged, lambda event: event.operation_id),
        # An operation's worktree has the operation's id.
        wake_on(WorktreeRemoved, lambda event: None if event.task_id else event.worktree_id),
    ],
)
