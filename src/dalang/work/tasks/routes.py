from dalang.core.access import RUN, allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.database import StorageUnavailable
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.runs.runs.api import guards, until_ended
from dalang.work.tasks import (
    approval,
    completion,
    dependencies,
    flow_change,
    graph,
    phase_reports,
    review,
    service,
    starts,
    views,
    wording,
)
from dalang.work.tasks.models import FIELDS, PHASES, Flow
from dalang.work.tasks.schemas import (
    DiffOut,
    FlowOut,
    LaunchApproval,
    MarkDone,
    MoveBack,
    Start,
    TaskDetail,
)

router = Router(tags=["tasks"], access=by_method(Capability.TASKS_READ, Capability.TASKS_WRITE))


@router.get("/flows")
async def list_flows() -> list[FlowOut]:
    return [FlowOut(id=flow, phases=[*PHASES[flow]], fields=[*FIELDS[flow]]) for flow in Flow]


router.serve("GET /tasks", views.list_tasks, description="Newest first.")


@router.get("/task-graph")
async def get_task_graph(
    app: CurrentApp, project: str | None = None, finished: bool = False
) -> graph.Graph:
    """The tasks that come after others, with those others. `finished` adds the done ones."""
    return await app.db.read(graph.read_graph, project, finished)


router.serve("POST /tasks", starts.add_task, status_code=201)


@router.get("/tasks/{task_id}")
@allow(needs(Capability.TASKS_READ) | RUN)
async def get_task(
    task_id: str, app: CurrentApp, actor: CurrentActor, deleted: bool = False
) -> TaskDetail:
    """A deleted task is not found, unless `deleted` is set."""
    task = await app.db.read(views.show_task, actor, task_id, deleted)
    return await dependencies.ask_git(app, task)


router.serve("PATCH /tasks/{task_id}", service.change_task)
router.serve(
    "DELETE /tasks/{task_id}",
    service.delete_task,
    access=needs(Capability.TASKS_WRITE, Capability.TASKS_LIFECYCLE),
    status_code=202,
)
router.serve("POST /tasks/{task_id}/restore", service.restore_task)


@router.post("/tasks/{task_id}/approval")
@allow(needs(Capability.RUNS_WRITE))
async def approve_task(
    task_id: str, app: CurrentApp, actor: CurrentActor, given: LaunchApproval | None = None
) -> TaskDetail:
    """Let it launch. Autopilot, where it is on, may then start it."""
    return await app.db.write(approval.approve, actor, task_id, given or LaunchApproval())


router.serve(
    "DELETE /tasks/{task_id}/approval",
    approval.withdraw,
    name="withdraw_task_approval",
    access=needs(Capability.RUNS_WRITE),
)


@router.post("/tasks/{task_id}/start", status_code=202)
@allow(needs(Capability.RUNS_SPAWN))
async def start_task(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: Start | None = None
) -> TaskDetail:
    return await starts.start_task(app, actor, task_id, how or Start())


router.serve(
    "GET /tasks/{task_id}/flow",
    flow_change.preview,
    name="preview_task_flow",
    description="What changing to this flow would make of it.",
)
router.serve("POST /tasks/{task_id}/flow", flow_change.change_flow, name="change_task_flow")


@router.post("/tasks/{task_id}/stage")
@allow(needs(Capability.TASKS_LIFECYCLE))
async def move_task_back(
    task_id: str, move: MoveBack, app: CurrentApp, actor: CurrentActor
) -> TaskDetail:
    """The phases of that stage and of later ones are open again."""
    task = await app.db.write(phase_reports.move_back, actor, task_id, move)
    if task.run_id:
        guards.forget(app, task.run_id)  # its plan may need approval again
    return task


@router.post("/tasks/{task_id}/done")
@allow(needs(Capability.TASKS_LIFECYCLE))
async def mark_task_done(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: MarkDone | None = None
) -> TaskDetail:
    return await app.db.write(completion.mark_done, actor, task_id, how or MarkDone())


@router.post("/tasks/{task_id}/cancel")
@allow(needs(Capability.TASKS_LIFECYCLE))
async def cancel_task(task_id: str, app: CurrentApp, actor: CurrentActor) -> TaskDetail:
    """Replies once its run's processes are gone."""
    try:
        task = await app.db.write(service.cancel_task, actor, task_id)
    except StorageUnavailable as error:
        if run_id := (await app.db.read(views.get_task, task_id)).run_id:
            raise StorageUnavailable(
                f"{error.message} Its run can still be stopped: dalang run stop {run_id}"
            ) from error
        raise
    if task.run_id:
        await until_ended(app, task.run_id)
    return await app.db.read(lambda uow: views.detail(uow, views.get_task(uow, task.id)))


router.serve(
    "GET /tasks/{task_id}/message",
    wording.show_wording,
    name="get_task_message",
    description="The words that its work would land with. Change them with the task.",
)
router.serve(
    "GET /tasks/{task_id}/blockers",
    dependencies.list_blockers,
    name="list_task_blockers",
    description="Those of the tasks that it comes after that are not ready.",
)


@router.get("/tasks/{task_id}/diff")
@allow(needs(Capability.TASKS_READ) | RUN)
async def get_task_diff(task_id: str, app: CurrentApp, actor: CurrentActor) -> DiffOut:
    return await review.task_diff(app, actor, task_id)


router.serve(
    "GET /tasks/{task_id}/activity",
    views.list_activity,
    name="list_task_activity",
    access=needs(Capability.TASKS_READ, Capability.RUNS_READ),
    description="The task's events, newest first. `talk=false` leaves out its conversation's.",
)
router.serve("POST /run/phase", phase_reports.report_phase, access=RUN, tags=["inside a run"])
