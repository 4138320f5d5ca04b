from fastapi import Response

from dalang.core.access import RUN, allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.work.snapshots import rewinding, timeline
from dalang.work.snapshots.schemas import Fork, RewindTo, Rewound, SnapshotOut
from dalang.work.tasks.schemas import DiffOut, TaskDetail

router = Router(
    prefix="/tasks/{task_id}",
    tags=["snapshots"],
    access=by_method(Capability.TASKS_READ, Capability.TASKS_WRITE),
)


@router.get("/snapshots")
async def list_snapshots(
    task_id: str, app: CurrentApp, actor: CurrentActor, paging: CurrentPaging, response: Response
) -> list[SnapshotOut]:
    """Newest first."""
    return listed(response, await app.db.read(timeline.list_snapshots, actor, task_id, paging))


@router.post("/snapshots", status_code=201)
async def take_snapshot(task_id: str, app: CurrentApp, actor: CurrentActor) -> SnapshotOut:
    """Take one now. If nothing has changed, the newest is returned."""
    return await timeline.take_now(app, actor, task_id)


@router.get("/snapshots/{snapshot}/diff")
@allow(needs(Capability.TASKS_READ) | RUN)
async def get_snapshot_diff(
    task_id: str, snapshot: str, app: CurrentApp, actor: CurrentActor, against: str | None = None
) -> DiffOut:
    """From `against`, by default the snapshot before, to this one."""
    return await timeline.compare(app, actor, task_id, snapshot, against)


@router.post("/rewind")
@allow(needs(Capability.GIT_OPERATE))
async def rewind_task(task_id: str, to: RewindTo, app: CurrentApp, actor: CurrentActor) -> Rewound:
    return await rewinding.rewind(app, actor, task_id, to.snapshot)


@router.post("/fork", status_code=201)
@allow(needs(Capability.TASKS_READ, Capability.TASKS_WRITE))
async def fork_task(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: Fork | None = None
) -> TaskDetail:
    return await timeline.fork_task(app, actor, task_id, how or Fork())
