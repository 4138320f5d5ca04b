"""How tasks land unless someone says otherwise: a project's policy, and a task's over it."""

import sqlalchemy as sa

from dalang.base.projects.api import Project, branch_name, get_project
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import InvalidInput
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.landing.events import PolicyChanged
from dalang.work.landing.schemas import PolicyChange, PolicyOut
from dalang.work.tasks.api import (
    AutoMerge,
    Destination,
    Method,
    Policy,
    Repairer,
    Task,
    bases,
    get_task,
)


def policy_of(uow: UnitOfWork, project_id: str, task_id: str | None = None) -> PolicyOut:
    own = _set_fields(_stored(uow, project_id, task_id))
    inherited = _set_fields(_stored(uow, project_id, None)) if task_id else {}
    if task_id and (task := uow.session.get_one(Task, task_id)).is_direct:
        is_origins = (task.base_branch or "").startswith(bases.ORIGIN)
        inherited |= {
            "auto": AutoMerge.OFF,
            "destination": Destination.ORIGIN if is_origins else Destination.LOCAL,
            "method": Method.REBASE,
            "delete_branch": True,
        }
    return PolicyOut.model_validate({**inherited, **own, "own": list(own)})


def opts_out(uow: UnitOfWork, task: Task) -> bool:
    """An attempt lands only by being picked."""
    stored = _stored(uow, task.project_id, task.id)
    return task.attempt_of is not None or (stored is not None and stored.auto is AutoMerge.OFF)


def show_for_project(uow: UnitOfWork, project_id: str) -> PolicyOut:
    return policy_of(uow, get_project(uow, project_id).id)


def show_for_task(uow: UnitOfWork, task_id: str) -> PolicyOut:
    task = get_task(uow, task_id)
    return policy_of(uow, task.project_id, task.id)


async def change_for_project(
    app: App, actor: Actor, project_id: str, change: PolicyChange
) -> PolicyOut:
    project = await app.db.read(get_project, project_id)
    await _require_branch(project, change)
    return await app.db.write(_change, actor, project.id, None, change)


async def change_for_task(app: App, actor: Actor, task_id: str, change: PolicyChange) -> PolicyOut:
    task = await app.db.read(get_task, task_id)
    await _require_branch(task.project, change)
    return await app.db.write(_change, actor, task.project_id, task.id, change)


async def _require_branch(project: Project, change: PolicyChange) -> None:
    if change.branch and await branch_name(project, change.branch) != change.branch:
        raise InvalidInput(
            f"{project.path} has no branch {change.branch}. Create or fetch it first."
        )


def _change(
    uow: UnitOfWork, actor: Actor, project_id: str, task_id: str | None, change: PolicyChange
) -> PolicyOut:
    if change.repair not in (None, Repairer.NOBODY):
        actor.require(Capability.RUNS_SPAWN)
    row = _row(uow, project_id, task_id)
    for name in change.model_fields_set:
        setattr(row, name, getattr(change, name))
    policy = policy_of(uow, project_id, task_id)
    if policy.auto is AutoMerge.BRANCH and not policy.branch:
        raise InvalidInput("Name the branch that tasks should land on.")
    uow.record(PolicyChanged(project_id=project_id, task_id=task_id), actor)
    return policy


def _stored(uow: UnitOfWork, project_id: str, task_id: str | None) -> Policy | None:
    return uow.session.scalar(
        sa.select(Policy).where(Policy.project_id == project_id, Policy.task_id == task_id)
    )


def _row(uow: UnitOfWork, project_id: str, task_id: str | None) -> Policy:
    stored = _stored(uow, project_id, task_id)
    return stored or uow.add(Policy(project_id=project_id, task_id=task_id))


def _set_fields(row: Policy | None) -> dict[str, object]:
    values = {name: getattr(row, name) for name in PolicyChange.model_fields} if row else {}
    return {name: value for name, value in values.items() if value is not None}
