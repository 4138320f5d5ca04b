from fastapi import Response

from dalang.code.jobs import audits, breakdowns, prds, service
from dalang.code.jobs.schemas import (
    BreakdownAcceptance,
    BreakdownOut,
    Escalate,
    EscalationOut,
    Launch,
    NewProjectJob,
    PrdOut,
    PrdTask,
)
from dalang.core.access import allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.work.tasks.schemas import TaskDetail, TaskOut

router = Router(tags=["jobs"], access=by_method(Capability.TASKS_READ, Capability.TASKS_WRITE))


@router.get("/jobs")
async def list_project_jobs(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
) -> list[TaskOut]:
    """Audits and project jobs, newest first."""
    return listed(response, await app.db.read(service.list_jobs, actor, project, paging))


@router.post("/jobs", status_code=201)
async def add_project_job(job: NewProjectJob, app: CurrentApp, actor: CurrentActor) -> TaskDetail:
    """A job is a task: it is followed, reviewed and landed like any other."""
    return await service.add_job(app, actor, job)


@router.get("/prds")
@allow(needs(Capability.TASKS_READ, Capability.DOCS_READ))
async def list_prds(
    app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> list[PrdOut]:
    return await prds.list_prds(app, actor, project)


@router.post("/projects/{project_id}/prds/tasks", status_code=201)
@allow(needs(Capability.TASKS_READ, Capability.TASKS_WRITE, Capability.DOCS_READ))
async def add_prd_task(
    project_id: str, how: PrdTask, app: CurrentApp, actor: CurrentActor
) -> TaskDetail:
    """Take a whole PRD to the backlog, as one task."""
    return await prds.take_to_backlog(app, actor, project_id, how)


@router.get("/tasks/{task_id}/breakdown")
async def preview_breakdown(task_id: str, app: CurrentApp, actor: CurrentActor) -> BreakdownOut:
    return await breakdowns.preview(app, actor, task_id)


@router.post("/tasks/{task_id}/breakdown")
@allow(needs(Capability.TASKS_READ, Capability.TASKS_WRITE))
async def accept_breakdown(
    task_id: str, seen: BreakdownAcceptance, app: CurrentApp, actor: CurrentActor
) -> BreakdownOut:
    """Add every task that it proposes, or none."""
    return await breakdowns.accept(app, actor, task_id, seen.digest)


@router.get("/tasks/{task_id}/escalation")
async def get_escalation(task_id: str, app: CurrentApp, actor: CurrentActor) -> EscalationOut:
    """An audit's advice, and what has followed from it."""
    return await audits.show(app, actor, task_id)


@router.post("/tasks/{task_id}/escalation")
@allow(needs(Capability.TASKS_READ, Capability.TASKS_WRITE))
async def escalate_audit(
    task_id: str, how: Escalate, app: CurrentApp, actor: CurrentActor
) -> EscalationOut:
    return await audits.escalate(app, actor, task_id, how)


@router.post("/tasks/{task_id}/escalation/clean-up")
@allow(needs(Capability.TASKS_READ, Capability.TASKS_WRITE))
async def clean_up_audit(
    task_id: str, how: Launch, app: CurrentApp, actor: CurrentActor
) -> TaskDetail:
    """Add the task that removes an audit's report and the links to it."""
    return await audits.clean_up(app, actor, task_id, how)
