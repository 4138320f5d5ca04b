"""Adding a task that follows from another. It starts as any task does."""

from collections.abc import Callable

from dalang.code.jobs.schemas import Launch
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.tasks.api import (
    APPROVING,
    NewTask,
    Start,
    Task,
    TaskDetail,
    check_new,
    create_task,
    detail,
    start_task,
)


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
        await check_new(app, new)

    def create(uow: UnitOfWork) -> TaskDetail:
        task = create_task(uow, actor, new)
        task.source_id = source.id if source else None
        if prepare:
            prepare(uow, task)
        return detail(uow, task)

    task = await app.db.write(create)
    if not launch.start:
        return task
    return await start_task(app, actor, task.id, Start(search_path=launch.search_path))
