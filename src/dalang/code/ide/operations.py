"""Asking for a merge, rebase, pull or dropped commit, and steering it. `performing` does it."""

import re

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.base.projects.api import Project, commit_named, get_project
from dalang.code.ide.access import operable_project
from dalang.code.ide.branches import LOCAL, current_branch
from dalang.code.ide.events import OperationChanged
from dalang.code.ide.git_steps import MOST_CONFLICTS
from dalang.code.ide.models import ENDED, Operation, OperationKind, OperationState
from dalang.code.ide.schemas import NewOperation, OperationOut
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput, NotFound
from dalang.core.tables import find, new_id
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.runs.runs.api import Run, RunKind, Wanted, request_end
from dalang.runs.worktrees.api import RemovalRequested, Worktree, get_worktree, request_removal

_TITLES = {
    OperationKind.MERGE: "Merge {other} into {branch}",
    OperationKind.REBASE: "Rebase {branch} onto {other}",
    OperationKind.PULL: "Pull into {branch}",
    OperationKind.DROP: "Drop {other} from {branch}",
}
_PLACE = re.compile("^refs/(heads|remotes|tags)/")
_NEEDS_A_PERSON = {OperationState.CONFLICT: "Conflict", OperationState.BLOCKED: "Blocked"}


def get_operation(uow: UnitOfWork, operation_id: str) -> Operation:
    return find(uow.session, Operation, operation_id)


def view(uow: UnitOfWork, operation: Operation) -> OperationOut:
    shown = OperationOut.model_validate(operation)
    shown.conflicts = shown.conflicts[:MOST_CONFLICTS]
    if operation.worktree_id and operation.state not in ENDED:
        shown.worktree = str(get_worktree(uow, operation.worktree_id).path(uow.home))
    return shown


def list_operations(uow: UnitOfWork, project: str | None, paging: Paging) -> Page[OperationOut]:
    """Those that have not ended come first, then the newest."""
    query = sa.select(Operation).order_by(Operation.state.in_(ENDED), Operation.created_at.desc())
    if project:
        query = query.where(Operation.project_id == get_project(uow, project).id)
    return uow.page(query, paging).map(lambda operation: view(uow, operation))


def show_operation(uow: UnitOfWork, operation_id: str) -> OperationOut:
    return view(uow, get_operation(uow, operation_id))


async def start(app: App, actor: Actor, project_id: str, new: NewOperation) -> OperationOut:
    project = await operable_project(app, project_id)
    if not (branch := new.branch or await current_branch(project)):
        raise InvalidInput("No branch is checked out. Name the branch that is to change.")
    if not (before := await project.git.commit_of(LOCAL + branch)):
        raise NotFound(f"There is no local branch {branch}.", code="branch_not_found")
    if (new.kind is OperationKind.PULL) == bool(new.revision):
        raise InvalidInput(f"A {new.kind} takes {'no' if new.revision else 'a'} revision.")
    other = new.revision and await commit_named(project, new.revision)
    if other and new.kind is OperationKind.DROP:
        await _require_droppable(project, other, branch, before)
    label = other[:8] if other and other == new.revision else _PLACE.sub("", new.revision or "")
    operation = Operation(
        project_id=project.id,
        kind=new.kind,
        title=_TITLES[new.kind].format(other=label, branch=branch),
        branch=branch,
        before=before,
        other=other,
        state=OperationState.RUNNING,
    )
    return await app.db.write(_add, actor, operation)


async def _require_droppable(project: Project, commit: str, branch: str, tip: str) -> None:
    if not await project.git.is_ancestor(commit, tip):
        raise Conflict(f"{branch} does not have the commit {commit[:8]}.")
    parents = (await project.git.text("rev-parse", f"{commit}^@")).split()
    if len(parents) != 1:
        what = "a merge" if parents else "the first commit"
        raise Conflict(f"{commit[:8]} is {what}, which cannot be dropped. Revert it instead.")


def _add(uow: UnitOfWork, actor: Actor, operation: Operation) -> OperationOut:
    same = sa.select(Operation).filter_by(project_id=operation.project_id, branch=operation.branch)
    if earlier := uow.session.scalar(same.where(Operation.state.not_in(ENDED))):
        raise Conflict(
            f"Operation {earlier.id} has not ended: {earlier.title}. Finish or abort it."
        )
    if why := why_busy(uow, operation):
        raise Conflict(why)
    operation.created_at = uow.now
    set_state(uow, uow.add(operation), OperationState.RUNNING, by=actor)
    return view(uow, operation)


def why_busy(uow: UnitOfWork, operation: Operation) -> str | None:
    """Files must not change under an agent that is working on them."""
    at_work = sa.select(Run.id).join(Worktree, Run.worktree_id == Worktree.id).where(Run.busy)
    on_it = (Worktree.project_id == operation.project_id, Worktree.branch == operation.branch)
    run_id = uow.session.scalar(at_work.where(*on_it, Run.kind != RunKind.SHELL))
    return run_id and f"Run {run_id} is at work on {operation.branch}. Wait for it, or pause it."


def go_on(uow: UnitOfWork, actor: Actor, operation_id: str) -> OperationOut:
    """After a person has resolved the conflict, or cleared what blocked it."""
    operation = get_operation(uow, operation_id)
    require_state(operation, *_NEEDS_A_PERSON)
    operation.with_agent = False
    set_state(uow, operation, OperationState.RUNNING, by=actor)
    return view(uow, operation)


def abort(uow: UnitOfWork, actor: Actor, operation_id: str) -> OperationOut:
    operation = get_operation(uow, operation_id)
    require_state(operation, *_NEEDS_A_PERSON, OperationState.RESOLVING)
    set_state(uow, operation, OperationState.ABORTED, by=actor)
    return view(uow, operation)


def on_removal_requested(uow: UnitOfWork, removal: RemovalRequested) -> None:
    open_there = (Operation.worktree_id == removal.worktree_id, Operation.state.not_in(ENDED))
    if operation := uow.session.scalar(sa.select(Operation).where(*open_there)):
        set_state(uow, operation, OperationState.ABORTED, "Its worktree was deleted.")


def require_state(operation: Operation, *states: OperationState) -> None:
    if operation.state not in states:
        expected = " or ".join(states)
        raise Conflict(
            f"The state of operation {operation.id} is {operation.state}, not {expected}."
        )


def set_state(
    uow: UnitOfWork,
    operation: Operation,
    state: OperationState,
    reason: str | None = None,
    by: Actor = SYSTEM,
) -> None:
    operation.state, operation.reason = state, reason
    changed = OperationChanged(
        operation_id=operation.id,
        state=state,
        project_id=operation.project_id,
        run_id=operation.run_id,
    )
    uow.record(changed, by)
    if operation.with_agent and state in _NEEDS_A_PERSON:  # nobody may be watching by now
        title, key = f"{_NEEDS_A_PERSON[state]}: {operation.title}", f"git:{new_id()}"
        notify(uow, key, Level.WARNING, title, reason or "", about=changed)
    if state in ENDED and operation.worktree_id:
        if run := operation.run:
            run.complete = state is OperationState.DONE
            request_end(uow, run, Wanted.STOPPED, by)
        if not (worktree := get_worktree(uow, operation.worktree_id)).removing:
            request_removal(uow, worktree, by)
