"""A host's runs: its one console, and agents that work on it."""

import json
import shlex
import sys
from dataclasses import asdict

import sqlalchemy as sa

from dalang.base.projects.api import any_project
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.home import write_private
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.hosts import remote, service
from dalang.fleet.hosts.models import HostErrand
from dalang.fleet.hosts.schemas import NewHostRun
from dalang.runs.runs.api import (
    HAS_PROCESS,
    Continuity,
    LaunchPlan,
    LaunchRequested,
    Run,
    RunKind,
    RunOut,
    Wanted,
    choose_adapter,
    create_run,
    get_run,
    require_ready,
    shell_adapter,
)

_TARGET_FILE = "target.json"


def _console_of(uow: UnitOfWork, host_id: str, *others: sa.ColumnElement[bool]) -> Run | None:
    query = sa.select(Run).filter_by(host_id=host_id, kind=RunKind.SHELL, wanted=Wanted.RUNNING)
    return uow.session.scalar(query.where(HAS_PROCESS, *others))


def open_console(uow: UnitOfWork, actor: Actor, typed: str) -> RunOut:
    """The live one, if there is one."""
    host = service.get_host(uow, typed)
    remote.pinned_key(host)
    if (run := _console_of(uow, host.id)) is None:
        title, shell = f"Console of {host.name}", shell_adapter()
        run = create_run(uow, actor, RunKind.SHELL, title, any_project(uow), shell)
        file = uow.home.runs / run.id / _TARGET_FILE
        program = [sys.executable, "-P", "-E", "-m", "dalang.system.ssh_console", str(file)]
        run.host_id, run.script = host.id, f"{{ set +x; }} 2>/dev/null; exec {shlex.join(program)}"
    return RunOut.model_validate(run)


def refuse_second_console(uow: UnitOfWork, requested: LaunchRequested) -> None:
    run = get_run(uow, requested.run_id)
    if run.is_console and (live := _console_of(uow, str(run.host_id), Run.id != run.id)):
        raise Conflict(f"The host has a console already: run {live.id}.")


async def check_host(app: App, run: Run) -> None:
    """At every launch, so that a console which is started again has today's address and pin."""
    if run.host_id is None:
        return
    target = remote.target(app.home, await app.db.read(service.get_host, run.host_id))
    if run.is_console:
        (folder := app.home.runs / run.id).mkdir(mode=0o700, exist_ok=True)
        write_private(folder / _TARGET_FILE, json.dumps(asdict(target)))


async def start_agent(app: App, actor: Actor, typed: str, new: NewHostRun) -> RunOut:
    remote.pinned_key(await app.db.read(service.get_host, typed))
    adapter = choose_adapter(app.settings, new.agent)
    await require_ready(app, adapter)

    def create(uow: UnitOfWork) -> RunOut:
        host = service.get_host(uow, typed)
        title = f"{adapter.name} on {host.name}"
        run = create_run(uow, actor, RunKind.HOST, title, any_project(uow), adapter, choice=new)
        run.host_id = host.id
        uow.add(HostErrand(run_id=run.id, prompt=new.prompt, unattended=new.unattended))
        return RunOut.model_validate(run)

    return await app.db.write(create)


async def brief(app: App, launch: LaunchPlan) -> None:
    if launch.run.kind is not RunKind.HOST:
        return

    def write(uow: UnitOfWork) -> tuple[str, str]:
        host = service.get_host(uow, str(launch.run.host_id))
        errand = uow.session.get_one(HostErrand, launch.run.id)
        audit = uow.session.scalar(service.audits_of(host).limit(1))
        rules = launch.prompts.render(
            "hosts/rules",
            name=host.name,
            user=host.user,
            unattended=errand.unattended,
            failing=[i["title"] for i in (audit.items if audit else ()) if i["state"] == "fail"],
        )
        return errand.prompt, rules

    prompt, rules = await app.db.read(write)
    if launch.continuity is not Continuity.CONVERSATION:
        launch.prompt.append(prompt)
    launch.instructions.append(rules)
    launch.variables["DALANG_HOST_ID"] = str(launch.run.host_id)
