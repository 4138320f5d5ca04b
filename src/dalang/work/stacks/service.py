"""Updating a task from its base."""

from contextlib import suppress

from dalang.base.prompts.api import load_prompts
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import DalangError
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import send_or_follow_up
from dalang.runs.worktrees.api import get_worktree, lock_of
from dalang.work.landing.api import (
    IN_LINE,
    LandingState,
    look_at,
    set_state,
    under_way,
    wait_for_lower,
)
from dalang.work.stacks.moves import CannotMove, Moved, has_only_new_work, label_of, move
from dalang.work.stacks.schemas import Updated
from dalang.work.tasks.api import (
    Placement,
    Stage,
    Task,
    TaskAction,
    TaskChanged,
    bases,
    get_task,
    request_finish,
    require,
)

_MOST_NAMED = 200


async def update_task(
    app: App, actor: Actor, task_id: str, onto: Placement | None = None
) -> Updated:
    task = await app.db.read(_updatable, task_id)
    asked = onto if onto and onto.is_placed else bases.placement_of(task)
    base = await bases.find_base(app, task.project, asked, task)
    if (
        base.stacked_on
        and not task.stacked_on
        and (task.earlier_landing or task.landing_state == "in_review")
    ):
        raise CannotMove(f"Work of task {task.id} has left it already, so it cannot be stacked.")
    async with lock_of(app, str(task.worktree_id)):
        task = await app.db.read(_updatable, task.id)
        moved = await move(app, task, base, may_conflict=True)
        await app.db.write(record_move, task.id, base, moved, actor)
    return Updated(
        task_id=task.id,
        base=label_of(base),
        changed=moved.changed,
        conflicts=moved.conflicts[:_MOST_NAMED],
        sent_to_agent=bool(moved.conflicts) and await _hand_over(app, actor, task, base, moved),
        note=base.note,
    )


def _updatable(uow: UnitOfWork, task_id: str) -> Task:
    require(uow, task := get_task(uow, task_id), TaskAction.UPDATE)
    return task


async def _hand_over(app: App, actor: Actor, task: Task, base: bases.Base, moved: Moved) -> bool:
    if task.run and task.run.has_turns:
        with suppress(DalangError):  # the merge stays open, for a person
            words = (await load_prompts(task.project)).render(
                "stacks/conflicts", base=label_of(base), conflicts=moved.conflicts[:_MOST_NAMED]
            )
            await app.db.write(send_or_follow_up, actor, task.run.id, words)
            return True
    return False


def record_move(
    uow: UnitOfWork, task_id: str, base: bases.Base, moved: Moved, by: Actor = SYSTEM
) -> None:
    task = get_task(uow, task_id, even_deleted=True)
    worktree = get_worktree(uow, str(task.worktree_id))
    was_on, was_stacked = worktree.base_branch, task.stacked_on
    base.give_to(task)
    worktree.base_branch, task.updated_at = base.tip.branch, uow.now
    if moved.changed or was_stacked or task.stacked_on:
        worktree.bases = list(dict.fromkeys([*worktree.all_bases, base.tip.commit, moved.base]))
    # The inspection needs the old base to see whether the agent's own merge undid others' work.
    is_inspected = moved.old == worktree.base_commit or (task.stage is Stage.DONE and not task.held)
    if is_inspected and has_only_new_work(task) and not moved.conflicts:
        worktree.base_commit = moved.base
    uow.record(TaskChanged(fields=["base_branch"], **task.subjects()), by)
    if moved.changed and not moved.conflicts and task.stage is Stage.DONE:
        request_finish(uow, task, by)  # which inspects the result, and records its commit
    if (landing := under_way(uow, task.id)) and landing.state in IN_LINE:
        landing.target = base.tip.branch if landing.target == was_on else landing.target
        if task.stacked_on:
            wait_for_lower(uow, landing.id)
        else:
            look_at(uow, set_state(uow, landing.id, LandingState.QUEUED))
