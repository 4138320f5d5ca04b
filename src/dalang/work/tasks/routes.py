from typing import Annotated

from fastapi import Query, Response

from dalang.core.access import RUN, allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.database import StorageUnavailable
from dalang.core.events import LoggedEvent
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.runs.runs import guards
from dalang.runs.runs.control import until_ended
from dalang.work.tasks import (
    approval,
    converting,
    dependencies,
    finishing,
    graph,
    reporting,
    review,
    service,
    starting,
    views,
)
from dalang.work.tasks.models import FIELDS, PHASES, Flow
from dalang.work.tasks.schemas import (
    Blocker,
    Conversion,
    DiffOut,
    FlowChange,
    FlowOut,
    LaunchApproval,
    MarkDone,
    MoveBack,
    NewTask,
    PhaseReport,
    Start,
    TaskChange,
    TaskDetail,
    TaskFilter,
    TaskOut,
)

router = Router(tags=["tasks"], access=by_method(Capability.TASKS_READ, Capability.TASKS_WRITE))


@router.get("/flows")
async def list_flows(actor: CurrentActor) -> list[FlowOut]:
    actor.require(Capability.TASKS_READ)
    return [FlowOut(id=flow, phases=[*PHASES[flow]], fields=[*FIELDS[flow]]) for flow in Flow]


@router.get("/tasks")
async def list_tasks(
    wanted: Annotated[TaskFilter, Query()], app: CurrentApp, actor: CurrentActor, response: Response
) -> list[TaskOut]:
    """Newest first."""
    return listed(response, await app.db.read(views.list_tasks, actor, wanted))


@router.get("/task-graph")
async def get_task_graph(
    app: CurrentApp, actor: CurrentActor, project: str | None = None, finished: bool = False
) -> graph.Graph:
    """The tasks that come after others, with those others. `finished` adds the done ones."""
    return await app.db.read(graph.read_graph, actor, project, finished)


@router.post("/tasks", status_code=201)
async def add_task(new: NewTask, app: CurrentApp, actor: CurrentActor) -> TaskDetail:
    return await starting.add_task(app, actor, new)


@router.get("/tasks/{task_id}")
@allow(needs(Capability.TASKS_READ) | RUN)
async def get_task(
    task_id: str, app: CurrentApp, actor: CurrentActor, deleted: bool = False
) -> TaskDetail:
    """A deleted task is not found, unless `deleted` is set."""
    task = await app.db.read(views.show_task, actor, task_id, deleted)
    return await dependencies.ask_git(app, task)


@router.patch("/tasks/{task_id}")
async def change_task(
    task_id: str, change: TaskChange, app: CurrentApp, actor: CurrentActor
) -> TaskDetail:
    return await app.db.write(service.change_task, actor, task_id, change)


@router.delete("/tasks/{task_id}", status_code=202)
@allow(needs(Capability.TASKS_WRITE, Capability.TASKS_LIFECYCLE))
async def delete_task(
    task_id: str, app: CurrentApp, actor: CurrentActor, confirm: bool = False
) -> TaskDetail:
    return await app.db.write(service.delete_task, actor, task_id, confirm)


@router.post("/tasks/{task_id}/restore")
async def restore_task(task_id: str, app: CurrentApp, actor: CurrentActor) -> TaskDetail:
    return await app.db.write(service.restore_task, actor, task_id)


@router.post("/tasks/{task_id}/approval")
@allow(needs(Capability.RUNS_WRITE))
async def approve_task(
    task_id: str, app: CurrentApp, actor: CurrentActor, given: LaunchApproval | None = None
) -> TaskDetail:
    """Let it launch. Autopilot, where it is on, may then start it."""
    return await app.db.write(approval.approve, actor, task_id, given or LaunchApproval())


@router.delete("/tasks/{task_id}/approval")
@allow(needs(Capability.RUNS_WRITE))
async def withdraw_task_approval(task_id: str, app: CurrentApp, actor: CurrentActor) -> TaskDetail:
    return await app.db.write(approval.withdraw, actor, task_id)


@router.post("/tasks/{task_id}/start", status_code=202)
@allow(needs(Capability.RUNS_SPAWN))
async def start_task(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: Start | None = None
) -> TaskDetail:
    return await starting.start_task(app, actor, task_id, how or Start())


@router.get("/tasks/{task_id}/flow")
async def preview_task_flow(
    task_id: str, flow: Flow, app: CurrentApp, actor: CurrentActor
) -> Conversion:
    """What changing to this flow would make of it."""
    return await app.db.read(converting.preview, actor, task_id, flow)


@router.post("/tasks/{task_id}/flow")
async def change_task_flow(
    task_id: str, change: FlowChange, app: CurrentApp, actor: CurrentActor
) -> TaskDetail:
    return await app.db.write(converting.change_flow, actor, task_id, change)


@router.post("/tasks/{task_id}/stage")
@allow(needs(Capability.TASKS_LIFECYCLE))
async def move_task_back(
    task_id: str, move: MoveBack, app: CurrentApp, actor: CurrentActor
) -> TaskDetail:
    """The phases of that stage and of later ones are open again."""
    task = await app.db.write(reporting.move_back, actor, task_id, move)
    if task.run_id:
        guards.forget(app, task.run_id)  # its plan may need approval again
    return task


@router.post("/tasks/{task_id}/done")
@allow(needs(Capability.TASKS_LIFECYCLE))
async def mark_task_done(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: MarkDone | None = None
) -> TaskDetail:
    return await app.db.write(finishing.mark_done, actor, task_id, how or MarkDone())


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


@router.get("/tasks/{task_id}/blockers")
async def list_task_blockers(task_id: str, app: CurrentApp, actor: CurrentActor) -> list[Blocker]:
    """Those of the tasks that it comes after that are not ready."""
    return await dependencies.list_blockers(app, actor, task_id)


@router.get("/tasks/{task_id}/diff")
@allow(needs(Capability.TASKS_READ) | RUN)
async def get_task_diff(task_id: str, app: CurrentApp, actor: CurrentActor) -> DiffOut:
    return await review.task_diff(app, actor, task_id)


@router.get("/tasks/{task_id}/activity")
@allow(needs(Capability.TASKS_READ, Capability.RUNS_READ))
async def list_task_activity(
    task_id: str, app: CurrentApp, actor: CurrentActor, paging: CurrentPaging, response: Response
) -> list[LoggedEvent]:
    """The task's events, newest first."""
    return listed(response, await app.db.read(views.list_activity, actor, task_id, paging))


@router.post("/run/phase", tags=["inside a run"])
@allow(RUN)
async def report_phase(report: PhaseReport, app: CurrentApp, actor: CurrentActor) -> TaskDetail:
    return await reporting.report_phase(app, actor, report)
