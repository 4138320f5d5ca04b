"""One command on a host, for a caller or for the host's agent."""

import hashlib

from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, Forbidden
from dalang.core.home import write_private
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.hosts import remote, service
from dalang.fleet.hosts.events import HostCommandStarted
from dalang.fleet.hosts.models import Host, HostErrand
from dalang.fleet.hosts.schemas import HostCommand, HostCommandResult
from dalang.runs.questions.api import Ask, intake
from dalang.runs.runs.api import RunKind, RunTool, get_run
from dalang.system import ssh

_RUN, _REFUSE = "Run it", "Refuse"
_LONGEST_FOR_A_MODEL = 30_000


async def execute(
    app: App, actor: Actor, typed: str, what: HostCommand, key: str
) -> HostCommandResult:
    if actor.kind != "run":
        actor.require(Capability.HOSTS_EXECUTE)
        return await _run(app, actor, await app.db.read(service.get_host, typed), what)
    host, errand = await app.db.read(_errand_of, actor.id)
    if typed.lower() not in (host.id, host.name.lower()):
        raise Forbidden(f"This run reaches only the host {host.name}.")
    # A call is sent again after a restart of the server, and a command must not run twice.
    digest = hashlib.sha256(f"{key}\n{what.command}".encode()).hexdigest()[:32]
    receipt = app.home.runs / actor.id / f"command-{digest}"
    async with app.lock("host command", actor.id, digest):
        if receipt.exists():
            if stored := receipt.read_bytes():
                return HostCommandResult.model_validate_json(stored)
            raise Conflict("The command was cut off, and may have run. Look before you repeat it.")
        if not errand.unattended:
            await _get_leave(app, actor, host, what, digest)
        write_private(receipt, "")
        result = await _run(app, actor, host, what)
        write_private(receipt, result.model_dump_json())
        return result


def _errand_of(uow: UnitOfWork, run_id: str) -> tuple[Host, HostErrand]:
    run, errand = get_run(uow, run_id), uow.session.get(HostErrand, run_id)
    if run.host_id is None or errand is None:
        raise Forbidden("Only a run that was started for a host reaches that host.")
    return service.get_host(uow, run.host_id), errand


async def _get_leave(app: App, actor: Actor, host: Host, what: HostCommand, key: str) -> None:
    text = f"Run this on {host.name}, as {host.user}?\n\n{what.command}"
    answer = (await intake.ask(app, actor, Ask(text=text, choices=[_RUN, _REFUSE]), key)).answer
    if answer != _RUN:
        raise Conflict(f"It was not run. The user said: {answer}", code="command_refused")


async def _run(app: App, actor: Actor, host: Host, what: HostCommand) -> HostCommandResult:
    run_id = actor.id if actor.kind == "run" else None
    started = HostCommandStarted(host_id=host.id, run_id=run_id, command=what.command)
    async with ssh.connect(remote.target(app.home, host)) as connection:
        await app.db.write(lambda uow: uow.record(started, actor))
        reply = await ssh.run(connection, what.command, timeout=what.timeout)
    return HostCommandResult.model_validate(reply)


async def _call(app: App, actor: Actor, what: HostCommand, delivery_id: str) -> str:
    host, _ = await app.db.read(_errand_of, actor.require_run())
    result = await execute(app, actor, host.id, what, delivery_id)
    notes = ["It timed out." if result.code is None else f"Exit code {result.code}."]
    if len(result.output) > _LONGEST_FOR_A_MODEL:
        notes.append(f"These are the last {_LONGEST_FOR_A_MODEL} characters of its output.")
    return f"{' '.join(notes)}\n{result.output[-_LONGEST_FOR_A_MODEL:]}"


TOOL = RunTool(
    "host_exec",
    "Run a shell command on this run's host, and get its exit code and output.",
    HostCommand,
    _call,
    lambda _, run: run.kind is RunKind.HOST,
)
