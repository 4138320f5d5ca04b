from fastapi import Response

from dalang.code.jobs import audits, breakdowns, prds, service
from dalang.code.jobs.schemas import (
    BreakdownAcceptance,
    BreakdownOut,
    PrdOut,
)
from dalang.core.access import allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.work.tasks.api import TaskOut

router = Router(tags=["jobs"], access=by_method(Capability.TASKS_READ, Capability.TASKS_WRITE))


@router.get("/jobs")
async def list_project_jobs(
    app: CurrentApp,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
) -> list[TaskOut]:
    """Audits and project jobs, newest first."""
    return listed(response, await app.db.read(service.list_jobs, project, paging))


router.serve(
    "POST /jobs",
    service.add_job,
    name="add_project_job",
    status_code=201,
    description="A job is a task: it is followed, reviewed and landed like any other.",
)


@router.get("/prds")
@allow(needs(Capability.TASKS_READ, Capability.DOCS_READ))
async def list_prds(
    app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> list[PrdOut]:
    return await prds.list_prds(app, actor, project)


router.serve(
    "POST /projects/{project_id}/prds/tasks",
    prds.take_to_backlog,
    name="add_prd_task",
    access=needs(Capability.TASKS_READ, Capability.TASKS_WRITE, Capability.DOCS_READ),
    status_code=201,
    description="Take a whole PRD to the backlog, as one task.",
)
router.serve("GET /tasks/{task_id}/breakdown", breakdowns.preview, name="preview_breakdown")


@router.post("/tasks/{task_id}/breakdown")
@allow(needs(Capability.TASKS_READ, Capability.TASKS_WRITE))
async def accept_breakdown(
    task_id: str, seen: BreakdownAcceptance, app: CurrentApp, actor: CurrentActor
) -> BreakdownOut:
    """Add every task that it proposes, or none."""
    return await breakdowns.accept(app, actor, task_id, seen.digest)


router.serve(
    "GET /tasks/{task_id}/escalation",
    audits.show,
    name="get_escalation",
    description="An audit's advice, and what has followed from it.",
)
router.serve(
    "POST /tasks/{task_id}/escalation",
    audits.escalate,
    name="escalate_audit",
    access=needs(Capability.TASKS_READ, Capability.TASKS_WRITE),
)
router.serve(
    "POST /tasks/{task_id}/escalation/clean-up",
    audits.clean_up,
    name="clean_up_audit",
    access=needs(Capability.TASKS_READ, Capability.TASKS_WRITE),
    description="Add the task that removes an audit's report and the links to it.",
)
