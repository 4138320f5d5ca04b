"""What a person does to a run: open a terminal, stop, resume. Each checks its effect."""

import asyncio
from contextlib import suppress

import sqlalchemy as sa

from dalang.agents.session import SessionEnded
from dalang.base.projects.api import get_project
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, Unavailable
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs import agents, service, shutdown, supervisor
from dalang.runs.runs.events import RunEnded
from dalang.runs.runs.files import RunFiles
from dalang.runs.runs.models import Cause, Process, Run, RunKind, RunStatus, Wanted
from dalang.runs.runs.schemas import NewTerminal, RunOut
from dalang.runs.runs.service import IS_ACTIVE, get_run

_STORE_SECONDS, _TURN_END_SECONDS, END_SECONDS = 1, 5, 15


async def open_terminal(app: App, actor: Actor, new: NewTerminal) -> RunOut:
    """A plain agent or shell in the project's own checkout, with no task."""
    project, kind = await app.db.read(get_project, new.project), RunKind(new.kind)
    if kind is RunKind.SHELL:
        adapter = agents.shell_adapter()
    else:
        adapter = agents.choose_adapter(app.settings, new.agent or project.agent, project)
    await agents.require_ready(app, adapter)

    def create(uow: UnitOfWork) -> RunOut:
        title = f"{adapter.name} in {project.name}"
        place = get_project(uow, project.id)
        run = service.create_run(uow, actor, kind, title, place, adapter, choice=new)
        return RunOut.model_validate(run)

    return await app.db.write(create)


async def stop_run(app: App, actor: Actor, run_id: str) -> RunOut:
    """Replies once its processes are gone. Works even when the database takes no writes."""
    run = await app.db.read(get_run, run_id)
    storing = app.db.write(
        lambda uow: service.request_end(uow, get_run(uow, run.id), Wanted.STOPPED, actor)
    )
    try:
        await asyncio.wait_for(storing, _STORE_SECONDS if run.process is Process.LIVE else None)
    except (Unavailable, TimeoutError):
        if run.process is not Process.LIVE:
            raise
        return await _stop_without_storing(app, run)
    return RunOut.model_validate(await until_ended(app, run.id))


async def _stop_without_storing(app: App, run: Run) -> RunOut:
    try:
        RunFiles(app.home, run.id, run.launch_id).stop_marker.touch()
    finally:
        await shutdown.end_processes(app, run)
        app.reconcilers.wake(supervisor.RECONCILER, run.id)
    return RunOut.model_validate(run).model_copy(
        update={"status": RunStatus.EXITED, "detail": "Stopped. The record of it will follow."}
    )


async def interrupt_run(app: App, actor: Actor, run_id: str) -> RunOut:
    """Break off the agent's turn. It keeps its conversation, and waits for a message."""
    run = await app.db.read(get_run, run_id)
    actor.require(*run.capabilities_needed)
    if not run.has_turns:
        raise Conflict(f"{run.agent} has no turns to interrupt. End it: dalang run stop {run.id}")

    async def at_rest() -> bool | None:
        return None if (await app.db.read(get_run, run.id)).busy else True

    # One at a time, and only during a turn: a second Esc would open a menu.
    async with app.lock("interrupt", run.id):
        if run.process is Process.LIVE and not await at_rest():
            with suppress(SessionEnded, TimeoutError):
                await agents.session_of(app, run).interrupt()
                async with asyncio.timeout(_TURN_END_SECONDS):
                    await app.events.until(at_rest, lambda event: event.run_id == run.id)
    return RunOut.model_validate(await app.db.read(get_run, run.id))


async def stop_all(app: App, actor: Actor) -> list[RunOut]:
    query = sa.select(Run.id).where(IS_ACTIVE)
    ids = await app.db.read(lambda uow: uow.session.scalars(query).all())
    return await asyncio.gather(*(stop_run(app, actor, run_id) for run_id in ids))


async def until_ended(app: App, run_id: str, seconds: float = END_SECONDS) -> Run:
    """The run once its process has ended, or as it is when the time is up."""

    async def ended() -> Run | None:
        run = await app.db.read(get_run, run_id)
        return run if run.process is Process.ENDED else None

    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await app.events.until(ended, lambda event: isinstance(event, RunEnded))
    return await app.db.read(get_run, run_id)


async def resume_run(app: App, actor: Actor, run_id: str, agent: str | None = None) -> RunOut:
    run = await app.db.read(get_run, run_id)
    if run.wanted is not Wanted.RUNNING:
        await until_ended(app, run.id)
    adapter = agents.adapter_to_launch(app.settings, run, agent)
    await agents.require_ready(app, adapter)

    def resume(uow: UnitOfWork) -> RunOut:
        actor.require(*run.capabilities_needed)
        service.relaunch(uow, actor, row := get_run(uow, run.id), Cause.RESUME, adapter.name)
        return RunOut.model_validate(row)

    return await app.db.write(resume)
