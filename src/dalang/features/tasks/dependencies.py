"""A task that comes after others is ready once their work is in its base branch."""

import textwrap
from collections.abc import Sequence
from typing import Literal

import sqlalchemy as sa

from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError, InvalidInput
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.projects.repository import Tip, tip_of
from dalang.features.tasks.models import Dependency, Stage, Task
from dalang.features.tasks.schemas import Blocker
from dalang.features.tasks.views import get_task


class Blocked(Conflict):
    code = "task_blocked"

    def __init__(self, blockers: Sequence[Blocker]) -> None:
        super().__init__(" ".join(blocker.explanation for blocker in blockers[:5]))


def resolve(uow: UnitOfWork, project_id: str, typed: Sequence[str]) -> list[Task]:
    needed = list({task.id: task for task in (get_task(uow, each) for each in typed)}.values())
    for task in needed:
        if task.project_id != project_id:
            raise InvalidInput(
                f"Task {task.id} is in the project {task.project_id}. A task can only come after "
                "others of its own project."
            )
    return needed


def set_dependencies(uow: UnitOfWork, task: Task, typed: Sequence[str]) -> None:
    needed = resolve(uow, task.project_id, typed)
    following = sa.select(sa.literal(task.id).label("id")).cte(recursive=True)
    following = following.union(
        sa.select(Dependency.task_id).join(following, Dependency.needs_id == following.c.id)
    )
    in_a_circle = sa.select(following.c.id).where(following.c.id.in_([t.id for t in needed]))
    if other := uow.session.scalar(in_a_circle):
        why = "itself" if other == task.id else f"{other}, which comes after it"
        raise Conflict(f"Task {task.id} cannot come after {why}.", code="dependency_cycle")
    task.needs = needed


def release_dependents(uow: UnitOfWork, task: Task) -> list[str]:
    """Returns their ids."""
    dependents = uow.session.scalars(sa.select(Task).where(Task.needs.contains(task))).all()
    for dependent in dependents:
        dependent.needs.remove(task)
    return [dependent.id for dependent in dependents]


def needs_of(uow: UnitOfWork, task_id: str) -> list[Task]:
    return list(get_task(uow, task_id).needs)


async def list_blockers(app: App, actor: Actor, task_id: str) -> list[Blocker]:
    actor.require(Capability.TASKS_READ)
    task, needed = await app.db.read(get_task, task_id), await app.db.read(needs_of, task_id)
    return await blockers(needed, await tip_of(task.project, task.base_branch)) if needed else []


async def blockers(needed: Sequence[Task], base: Tip) -> list[Blocker]:
    found = [await _blocker(task, base) for task in needed]
    return [blocker for blocker in found if blocker]


def unfinished(task: Task) -> Blocker:
    state = "was cancelled" if task.stage is Stage.CANCELLED else "is not done"
    return _because(task, "unfinished", f"which {state}")


async def _blocker(task: Task, base: Tip) -> Blocker | None:
    if task.stage is not Stage.DONE or task.finish_request:
        return unfinished(task)
    if task.landing and task.landing.get("undone"):
        return _because(task, "unmerged", "whose work was reverted")
    git, work = task.project.git, (task.landing and task.landing["commit"]) or task.end_commit
    try:
        if not work and task.worktree:
            work = await git.commit_of(f"refs/heads/{task.worktree.branch}")
        if not work or await git.is_ancestor(work, base.commit):
            return None
    except DalangError:
        return _because(task, "missing", "whose commit git cannot find")
    return _because(task, "unmerged", f"whose work is not on {base.branch} yet")


def _because(task: Task, reason: Literal["unfinished", "unmerged", "missing"], why: str) -> Blocker:
    name = textwrap.shorten(task.title, 80, placeholder="…")
    explanation = f"It comes after “{name}” ({task.id}), {why}."
    return Blocker(id=task.id, title=task.title, reason=reason, explanation=explanation)
