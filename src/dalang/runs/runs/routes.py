from typing import Annotated

from fastapi import Query, Response

from dalang.core.access import RUN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.runs.runs import agents, control, history, model_lists, service
from dalang.runs.runs.models import RunStatus
from dalang.runs.runs.schemas import (
    HistoryEntry,
    Resumption,
    RunOut,
)

router = Router(tags=["runs"])


router.serve(
    "GET /agents",
    agents.list_agents,
    access=needs(Capability.AGENTS_READ),
    description="Each configured agent, with its version and login or the reason that it cannot "
    "start. An ACP agent is checked in the background unless `wait` is set.",
)
router.serve(
    "GET /agents/{agent}/models",
    model_lists.show_models,
    name="get_agent_models",
    access=needs(Capability.AGENTS_READ),
)
router.serve(
    "PATCH /agents/{agent}/models",
    model_lists.set_defaults,
    name="set_agent_defaults",
    access=needs(Capability.AGENTS_WRITE),
    description="For runs that are started from now on.",
)


@router.get("/runs")
@allow(needs(Capability.RUNS_READ))
async def list_runs(
    app: CurrentApp,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
    task_id: str | None = None,
    status: Annotated[list[RunStatus] | None, Query()] = None,
    live: bool = False,
) -> list[RunOut]:
    """Newest first."""
    page = await app.db.read(
        history.list_runs,
        paging,
        project=project,
        task_id=task_id,
        statuses=status,
        live=live,
    )
    return listed(response, page)


router.serve(
    "POST /runs", control.open_terminal, access=needs(Capability.RUNS_SPAWN), status_code=202
)
router.serve(
    "POST /runs/stop", control.stop_all, name="stop_all_runs", access=needs(Capability.RUNS_WRITE)
)


@router.get("/launches")
@allow(needs(Capability.RUNS_READ))
async def list_launches(
    app: CurrentApp,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
    task_id: str | None = None,
    run_id: str | None = None,
) -> list[HistoryEntry]:
    """The history of runs, one row for each process, newest first."""
    page = await app.db.read(
        history.list_launches, paging, project=project, task_id=task_id, run_id=run_id
    )
    return listed(response, page)


router.serve(
    "GET /runs/{run_id}", service.show_run, name="get_run", access=needs(Capability.RUNS_READ) | RUN
)
router.serve("DELETE /runs/{run_id}", history.delete_run, access=needs(Capability.RUNS_WRITE))
router.serve("POST /runs/{run_id}/stop", control.stop_run, access=needs(Capability.RUNS_WRITE))
router.serve(
    "POST /runs/{run_id}/interrupt", control.interrupt_run, access=needs(Capability.RUNS_WRITE)
)


@router.post("/runs/{run_id}/resume", status_code=202)
@allow(needs(Capability.RUNS_SPAWN))
async def resume_run(
    run_id: str, app: CurrentApp, actor: CurrentActor, how: Resumption | None = None
) -> RunOut:
    return await control.resume_run(app, actor, run_id, how.agent if how else None)


router.serve(
    "GET /runs/{run_id}/prompt",
    history.read_told,
    name="get_run_prompt",
    access=needs(Capability.RUNS_READ) | RUN,
)
router.serve(
    "GET /runs/{run_id}/log",
    history.read_log,
    name="get_run_log",
    access=needs(Capability.RUNS_READ) | RUN,
)
