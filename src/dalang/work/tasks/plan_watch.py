"""Following a task's plan as it is written and ticked. The last tick may finish the task."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sa

from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import RunLaunched, RunSettled
from dalang.runs.worktrees.api import Worktree
from dalang.system.watch import Watch, watch
from dalang.work.tasks import completion, plan_files
from dalang.work.tasks.events import PlanChanged, StageChanged, TaskDeleted
from dalang.work.tasks.models import PLANNED_FLOWS, Stage, Task

_BURST_SECONDS = 0.1
_UNDER_WAY = (
    sa.select(Task)
    .join(Worktree, Worktree.id == Task.worktree_id)
    .where(
        Task.stage.in_([Stage.PLANNING, Stage.EXECUTING]),
        Task.flow.in_(PLANNED_FLOWS),
        Task.deleted_at.is_(None),
        Worktree.on_disk,
    )
)


@dataclass
class _Watched:
    launch_id: str | None  # a new launch may have a rebuilt worktree
    watch: Watch | None = None
    files: object = None


def _watched(_app: App) -> dict[str, _Watched]:
    return {}


async def _follow(app: App, task_id: str) -> None:
    task = await app.db.read(lambda uow: uow.session.scalar(_UNDER_WAY.where(Task.id == task_id)))
    launch_id = task.run.launch_id if task and task.run else None
    all_watched = app.resource(_watched)
    if (earlier := all_watched.get(task_id)) and (task is None or earlier.launch_id != launch_id):
        del all_watched[task_id]
        if earlier.watch:
            earlier.watch.close()
    if task is None or task.worktree is None:
        return
    watched = all_watched.setdefault(task_id, _Watched(launch_id))
    if not (root := task.worktree.path(app.home)).is_dir():
        return
    with suppress(OSError):  # at the kernel's limit, a turn's end and the safety pass still look
        watched.watch = watched.watch or watch(
            [root], lambda _: app.reconcilers.wake_soon(RECONCILER, task_id, _BURST_SECONDS)
        )
        watched.watch.include(await asyncio.to_thread(plan_files.folders_to_watch, root))
    files = await asyncio.to_thread(plan_files.candidates, root)
    if (files, task.plan) != watched.files:
        plan = await plan_files.read_plan(root, task.worktree)
        await app.db.write(completion.record_plan, task_id, plan)
        watched.files = files, plan and plan.model_dump()


def _pending(uow: UnitOfWork) -> list[str]:
    return list(uow.session.scalars(_UNDER_WAY.with_only_columns(Task.id)))


RECONCILER = Reconciler(
    "plans",
    _pending,
    _follow,
    [
        wake_on(kind, lambda event: event.task_id)
        for kind in (RunLaunched, RunSettled, StageChanged, TaskDeleted, PlanChanged)
    ],
)
