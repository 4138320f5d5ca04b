from dalang.core.access import RUN, allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.work.snapshots import rewinds, timeline
from dalang.work.snapshots.schemas import Fork, RewindTo, Rewound
from dalang.work.tasks.api import TaskDetail

router = Router(
    prefix="/tasks/{task_id}",
    tags=["snapshots"],
    access=by_method(Capability.TASKS_READ, Capability.TASKS_WRITE),
)


router.serve("GET /snapshots", timeline.list_snapshots, description="Newest first.")
router.serve(
    "POST /snapshots",
    timeline.take_now,
    name="take_snapshot",
    status_code=201,
    description="Take one now. If nothing has changed, the newest is returned.",
)
router.serve(
    "GET /snapshots/{snapshot}/diff",
    timeline.compare,
    name="get_snapshot_diff",
    access=needs(Capability.TASKS_READ) | RUN,
    description="From `against`, by default the snapshot before, to this one.",
)


@router.post("/rewind")
@allow(needs(Capability.GIT_OPERATE))
async def rewind_task(task_id: str, to: RewindTo, app: CurrentApp, actor: CurrentActor) -> Rewound:
    return await rewinds.rewind(app, actor, task_id, to.snapshot)


@router.post("/fork", status_code=201)
@allow(needs(Capability.TASKS_READ, Capability.TASKS_WRITE))
async def fork_task(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: Fork | None = None
) -> TaskDetail:
    return await timeline.fork_task(app, actor, task_id, how or Fork())
