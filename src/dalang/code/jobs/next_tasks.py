"""Adding a task that follows from another. It starts as any task does."""

from collections.abc import Callable

from dalang.code.jobs.schemas import Launch
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.tasks import starts
from dalang.work.tasks.approval import APPROVING
from dalang.work.tasks.models import Task
from dalang.work.tasks.schemas import NewTask, Start, TaskDetail
from dalang.work.tasks.service import create_task
from dalang.work.tasks.views import detail


async def add(
    app: App,
    actor: Actor,
    new: NewTask,
    launch: Launch,
    source: Task | None = None,
    prepare: Callable[[UnitOfWork, Task], None] | None = None,
) -> TaskDetail:
    """`prepare` runs in the transaction that adds it."""
    chosen = launch.model_dump(include={"agent", "model", "effort"})
    new = new.model_copy(update=chosen | {"base_branch": source and source.base_branch})
    if launch.start:
        actor.require(Capability.RUNS_SPAWN, APPROVING)
        await starts.check_new(app, new)

    def create(uow: UnitOfWork) -> TaskDetail:
        task = create_task(uow, actor, new)
        task.source_id = source.id if source else None
        if prepare:
            prepare(uow, task)
        return detail(uow, task)

    task = await app.db.write(create)
    if not launch.start:
        return task
    return await starts.start_task(app, actor, task.id, Start(search_path=launch.search_path))
