"""A task that comes after others is ready once their work is in its base branch."""

import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from dalang.base.projects.api import Project, Tip, tip_of
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError
from dalang.core.unit_of_work import UnitOfWork
from dalang.system.git_delta import Delta
from dalang.work.tasks.actions import Obstacle, TaskAction
from dalang.work.tasks.models import Dependency, Stage, Task
from dalang.work.tasks.outcomes import SETTLED, WorkOutcome
from dalang.work.tasks.points import Offers
from dalang.work.tasks.schemas import Blocker, TaskDetail
from dalang.work.tasks.views import get_task

MOST_NEEDED = 200
_NOT_READY = "It comes after a task whose work has not landed."


class Blocked(Conflict):
    code = "task_blocked"

    def __init__(self, blockers: Sequence[Blocker]) -> None:
        super().__init__(" ".join(blocker.explanation for blocker in blockers[:5]))


def resolve(uow: UnitOfWork, typed: Sequence[str]) -> list[Task]:
    return list({task.id: task for task in (get_task(uow, each) for each in typed)}.values())


def _itself_and_followers(task: Task) -> sa.CTE:
    following = sa.select(sa.literal(task.id).label("id")).cte(recursive=True)
    return following.union(
        sa.select(Dependency.task_id).join(following, Dependency.needs_id == following.c.id)
    )


def set_dependencies(uow: UnitOfWork, task: Task, typed: Sequence[str]) -> None:
    needed, following = resolve(uow, typed), _itself_and_followers(task)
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
    task.released = [dependent.id for dependent in dependents]
    return task.released


def restore_dependents(uow: UnitOfWork, task: Task) -> list[str]:
    """Returns their ids. One that it has since come to follow itself is left out."""
    restored = []
    for dependent in uow.session.scalars(sa.select(Task).where(Task.id.in_(task.released))).all():
        following = _itself_and_followers(dependent)
        in_a_circle = uow.session.scalar(sa.select(following.c.id).where(following.c.id == task.id))
        if not in_a_circle and task not in dependent.needs and len(dependent.needs) < MOST_NEEDED:
            dependent.needs.append(task)
            restored.append(dependent.id)
    task.released = []
    return restored


def obstacles(uow: UnitOfWork, offers: Offers) -> Iterator[Obstacle]:
    """By the outcomes of the tasks that they come after, which asks git nothing."""
    new = [
        t.id for t, offered in offers.items() if TaskAction.START in offered and not t.started_at
    ]
    if not new:
        return
    needed = aliased(Task)
    waiting = sa.select(Dependency.task_id).join(needed, needed.id == Dependency.needs_id)
    waiting = waiting.where(Dependency.task_id.in_(new), needed.stored_outcome.not_in(SETTLED))
    for task_id in uow.session.scalars(waiting.distinct()):
        yield Obstacle(task_id, [TaskAction.START], _NOT_READY)


async def ask_git(app: App, task: TaskDetail) -> TaskDetail:
    """For one task there is time to see whether the work that it needs was moved by hand."""
    seems_ready = bool(task.after) and TaskAction.START in task.actions and not task.started_at
    if seems_ready or task.obstacle == _NOT_READY:
        with suppress(DalangError):
            if found := await list_blockers(app, task.id):
                task.obstacle = found[0].explanation
                task.actions = [each for each in task.actions if each is not TaskAction.START]
            elif not seems_ready:
                task.obstacle, task.actions = None, [TaskAction.START, *task.actions]
    return task


def needs_of(uow: UnitOfWork, task_id: str) -> list[Task]:
    return list(get_task(uow, task_id).needs)


async def list_blockers(app: App, task_id: str) -> list[Blocker]:
    task, needed = await app.db.read(get_task, task_id), await app.db.read(needs_of, task_id)
    if not needed:
        return []
    return await blockers(needed, task.project, await tip_of(task.project, task.base_branch))


async def blockers(needed: Sequence[Task], project: Project, base: Tip) -> list[Blocker]:
    """Work in another repository never reaches this base, so there its outcome decides."""
    found = [
        await _blocker(task, base if task.project.git_dir == project.git_dir else None)
        for task in needed
    ]
    return [blocker for blocker in found if blocker]


def is_unfinished(task: Task) -> bool:
    return task.stage is not Stage.DONE and task.outcome is not WorkOutcome.LANDED


def unfinished(task: Task) -> Blocker:
    state = "was cancelled" if task.stage is Stage.CANCELLED else "is not done"
    return _because(task, "unfinished", f"which {state}")


async def _blocker(task: Task, base: Tip | None) -> Blocker | None:
    landing = task.deciding_landing or task.landing
    if is_unfinished(task) or task.finish_request:
        return unfinished(task)
    if task.outcome is WorkOutcome.REVERTED or (landing and landing.get("undone")):
        return _because(task, "unmerged", "whose work was reverted")
    if base is None:
        why = f"whose work has not landed in {task.project_id}"
        return None if task.outcome in SETTLED else _because(task, "unmerged", why)
    git, landing = task.project.git, landing or {}
    commits = [landing.get("found_at"), landing.get("commit") or task.end_commit]
    try:
        if not any(commits) and task.worktree:
            commits = [await git.commit_of(f"refs/heads/{task.worktree.branch}")]
        if not any(commits):
            return None
        for commit in filter(None, commits):
            if await git.is_ancestor(commit, base.commit):
                # The user may have reverted it a moment ago, or only on this branch.
                delta = await Delta.of(git, landing.get("part_on"), landing.get("part_commit"))
                is_off = delta and await delta.revert(commit, base.commit)
                return _because(task, "unmerged", "whose work was reverted") if is_off else None
    except DalangError:
        return _because(task, "missing", "whose commit git cannot find")
    return _because(task, "unmerged", f"whose work is not on {base.branch} yet")


def _because(task: Task, reason: Literal["unfinished", "unmerged", "missing"], why: str) -> Blocker:
    name = textwrap.shorten(task.title, 80, placeholder="…")
    explanation = f"It comes after “{name}” ({task.id}), {why}."
    return Blocker(id=task.id, title=task.title, reason=reason, explanation=explanation)
