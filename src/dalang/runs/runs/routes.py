from typing import Annotated

from fastapi import Query, Response

from dalang.core.access import RUN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router
from dalang.runs.runs import agents, control, history, model_lists, service
from dalang.runs.runs.models import RunStatus
from dalang.runs.runs.schemas import (
    AgentModels,
    AgentOut,
    HistoryEntry,
    ModelDefaults,
    NewTerminal,
    Resumption,
    RunLog,
    RunOut,
    Told,
)

router = Router(tags=["runs"])


@router.get("/agents")
@allow(needs(Capability.AGENTS_READ))
async def list_agents(app: CurrentApp, actor: CurrentActor) -> list[AgentOut]:
    """Each configured agent, with its version and login or the reason that it cannot start."""
    actor.require(Capability.AGENTS_READ)
    return await agents.list_agents(app)


@router.get("/agents/{agent}/models")
@allow(needs(Capability.AGENTS_READ))
async def get_agent_models(agent: str, app: CurrentApp, actor: CurrentActor) -> AgentModels:
    return await model_lists.show_models(app, actor, agent)


@router.patch("/agents/{agent}/models")
@allow(needs(Capability.AGENTS_WRITE))
async def set_agent_defaults(
    agent: str, new: ModelDefaults, app: CurrentApp, actor: CurrentActor
) -> AgentModels:
    """For runs that are started from now on."""
    return await model_lists.set_defaults(app, actor, agent, new)


@router.get("/runs")
@allow(needs(Capability.RUNS_READ))
async def list_runs(
    app: CurrentApp,
    actor: CurrentActor,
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
        actor,
        paging,
        project=project,
        task_id=task_id,
        statuses=status,
        live=live,
    )
    return listed(response, page)


@router.post("/runs", status_code=202)
@allow(needs(Capability.RUNS_SPAWN))
async def open_terminal(new: NewTerminal, app: CurrentApp, actor: CurrentActor) -> RunOut:
    return await control.open_terminal(app, actor, new)


@router.post("/runs/stop")
@allow(needs(Capability.RUNS_WRITE))
async def stop_all_runs(app: CurrentApp, actor: CurrentActor) -> list[RunOut]:
    return await control.stop_all(app, actor)


@router.get("/launches")
@allow(needs(Capability.RUNS_READ))
async def list_launches(
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    project: str | None = None,
    task_id: str | None = None,
    run_id: str | None = None,
) -> list[HistoryEntry]:
    """The history of runs, one row for each process, newest first."""
    page = await app.db.read(
        history.list_launches, actor, paging, project=project, task_id=task_id, run_id=run_id
    )
    return listed(response, page)


@router.get("/runs/{run_id}")
@allow(needs(Capability.RUNS_READ) | RUN)
async def get_run(run_id: str, app: CurrentApp, actor: CurrentActor) -> RunOut:
    return await app.db.read(service.show_run, actor, run_id)


@router.delete("/runs/{run_id}")
@allow(needs(Capability.RUNS_WRITE))
async def delete_run(run_id: str, app: CurrentApp, actor: CurrentActor) -> RunOut:
    return await history.delete_run(app, actor, run_id)


@router.post("/runs/{run_id}/stop")
@allow(needs(Capability.RUNS_WRITE))
async def stop_run(run_id: str, app: CurrentApp, actor: CurrentActor) -> RunOut:
    return await control.stop_run(app, actor, run_id)


@router.post("/runs/{run_id}/resume", status_code=202)
@allow(needs(Capability.RUNS_SPAWN))
async def resume_run(
    run_id: str, app: CurrentApp, actor: CurrentActor, how: Resumption | None = None
) -> RunOut:
    return await control.resume_run(app, actor, run_id, how.agent if how else None)


@router.get("/runs/{run_id}/prompt")
@allow(needs(Capability.RUNS_READ) | RUN)
async def get_run_prompt(
    run_id: str, app: CurrentApp, actor: CurrentActor, launch_id: str | None = None
) -> Told:
    return await app.db.read(history.read_told, actor, run_id, launch_id)


@router.get("/runs/{run_id}/log")
@allow(needs(Capability.RUNS_READ) | RUN)
async def get_run_log(
    run_id: str, app: CurrentApp, actor: CurrentActor, launch_id: str | None = None
) -> RunLog:
    return await history.read_log(app, actor, run_id, launch_id)
