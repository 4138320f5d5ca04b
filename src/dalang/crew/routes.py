"""Each route takes `project`, which names the crew. A specialist's own token needs none."""

from typing import Annotated

from fastapi import Query, Request, Response

from dalang.core.access import RUN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed, while_connected
from dalang.core.routing import Router
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import assignments, claims, context, crew_tasks, issues, roster, views, wrap_ups
from dalang.crew.names import Prefix
from dalang.crew.schemas import (
    ClaimOut,
    ClaimRef,
    ContextDocument,
    CrewOut,
    IssueOut,
    Joining,
    NewClaim,
    NewIssue,
    NewSpecialist,
    Resolution,
    SpecialistChange,
    SpecialistOut,
    WrapUp,
)

router = Router(tags=["crew"])


router.serve("GET /crews", views.list_crews, access=needs(Capability.CREW_READ))
router.serve(
    "GET /crew",
    views.show_crew,
    name="get_crew",
    access=needs(Capability.CREW_READ) | RUN,
    description="It has no specialists until one is spawned.",
)


@router.post("/crew/projects")
@allow(needs(Capability.CREW_READ, Capability.CREW_WRITE))
async def join_crew(
    joining: Joining, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> CrewOut:
    await app.db.write(roster.join, actor, project, joining.project)
    return await app.db.read(views.show_crew, actor, project)


@router.post("/crew/specialists")
@allow(needs(Capability.CREW_WRITE, Capability.RUNS_SPAWN) | RUN)
async def spawn_specialist(
    new: NewSpecialist, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> SpecialistOut:
    """Adds it unless the crew has it, and starts it unless it is live."""
    return await crew_tasks.spawn(app, actor, project, new)


@router.get("/crew/specialists/{prefix}")
@allow(needs(Capability.CREW_READ) | RUN)
async def get_specialist(
    prefix: Prefix, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> SpecialistOut:
    return await app.db.read(views.show_specialist, actor, project, prefix)


@router.patch("/crew/specialists/{prefix}")
@allow(needs(Capability.CREW_WRITE, Capability.RUNS_SPAWN) | RUN)
async def change_specialist(
    prefix: Prefix,
    change: SpecialistChange,
    app: CurrentApp,
    actor: CurrentActor,
    project: str | None = None,
) -> SpecialistOut:
    def apply(uow: UnitOfWork) -> SpecialistOut:
        return views.view(uow, roster.change_specialist(uow, actor, project, prefix, change))

    return await app.db.write(apply)


@router.delete("/crew/specialists/{prefix}")
@allow(needs(Capability.CREW_WRITE, Capability.TASKS_LIFECYCLE))
async def dismiss_specialist(
    prefix: Prefix, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> SpecialistOut:
    """Its task is cancelled. Its branch, mail and context document are kept."""
    return await app.db.write(crew_tasks.dismiss, actor, project, prefix)


@router.post("/crew/specialists/{prefix}/dehydrate", status_code=202)
@allow(needs(Capability.RUNS_WRITE, Capability.CREW_WRITE) | RUN)
async def dehydrate_specialist(
    prefix: Prefix, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> SpecialistOut:
    return await app.db.write(crew_tasks.dehydrate, actor, project, prefix)


@router.post("/crew/specialists/{prefix}/rehydrate")
@allow(needs(Capability.CREW_WRITE, Capability.RUNS_SPAWN) | RUN)
async def rehydrate_specialist(
    prefix: Prefix, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> SpecialistOut:
    return await crew_tasks.rehydrate(app, actor, project, prefix)


@router.post("/crew/specialists/{prefix}/wrap-up", status_code=202)
@allow(needs(Capability.TASKS_LIFECYCLE, Capability.GIT_OPERATE) | RUN)
async def wrap_up_specialist(
    prefix: Prefix,
    app: CurrentApp,
    actor: CurrentActor,
    how: WrapUp | None = None,
    project: str | None = None,
) -> SpecialistOut:
    return await app.db.write(wrap_ups.wrap_up, actor, project, prefix, how or WrapUp())


@router.get("/crew/specialists/{prefix}/outcome")
@allow(needs(Capability.CREW_READ) | RUN)
async def await_specialist(
    prefix: Prefix,
    request: Request,
    app: CurrentApp,
    actor: CurrentActor,
    project: str | None = None,
    wait: Annotated[float, Query(ge=0, le=60)] = 30,
) -> SpecialistOut:
    """Replies once it is neither wrapping up nor dehydrating, or after `wait` seconds."""
    return await while_connected(request, wrap_ups.outcome(app, actor, project, prefix, wait))


@router.get("/crew/specialists/{prefix}/context")
@allow(needs(Capability.CREW_READ) | RUN)
async def get_context_document(
    prefix: Prefix, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> ContextDocument:
    return await app.db.read(context.show, actor, project, prefix)


router.serve(
    "POST /crew/assignments",
    assignments.assign,
    name="assign_task",
    access=needs(Capability.TASKS_READ, Capability.TASKS_WRITE, Capability.RUNS_SPAWN),
    description="Give a task of the backlog to a specialist.",
)
router.serve("GET /crew/claims", claims.list_claims, access=needs(Capability.CREW_READ) | RUN)


@router.post("/crew/claims")
@allow(needs(Capability.CREW_WRITE) | RUN)
async def make_claim(
    new: NewClaim, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> ClaimOut:
    """Takes the lease, or a place in its line: see `granted`."""
    return await app.db.write(claims.claim, actor, project, new)


@router.post("/crew/claims/heartbeat")
@allow(needs(Capability.CREW_WRITE) | RUN)
async def renew_claim(
    held: ClaimRef, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> ClaimOut:
    return await app.db.write(claims.heartbeat, actor, project, held.name)


@router.post("/crew/claims/release")
@allow(needs(Capability.CREW_WRITE) | RUN)
async def release_claim(
    held: ClaimRef,
    app: CurrentApp,
    actor: CurrentActor,
    project: str | None = None,
    force: bool = False,
) -> ClaimOut:
    """With `force`, the lease is taken from whoever holds it."""
    return await app.db.write(claims.release, actor, project, held.name, force)


@router.get("/crew/issues")
@allow(needs(Capability.CREW_READ) | RUN)
async def list_crew_issues(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
) -> list[IssueOut]:
    """The open ones first."""
    return listed(response, await app.db.read(issues.list_issues, actor, project, paging))


@router.post("/crew/issues", status_code=201)
@allow(needs(Capability.RUNS_WRITE, Capability.CREW_WRITE) | RUN)
async def report_crew_issue(
    new: NewIssue, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> IssueOut:
    return await app.db.write(issues.report, actor, project, new)


@router.post("/crew/issues/{issue_id}/resolve")
@allow(needs(Capability.CREW_WRITE, Capability.RUNS_SPAWN) | RUN)
async def resolve_crew_issue(
    issue_id: str, how: Resolution, app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> IssueOut:
    return await app.db.write(issues.resolve, actor, project, issue_id, how.text)
