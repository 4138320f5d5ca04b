from typing import Annotated

from fastapi import Query

from dalang.core.access import ADMIN, RUN, allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.fleet.hosts import access, audits, commands, hardening, health, service, sessions
from dalang.fleet.hosts.schemas import (
    HardeningOut,
    HostAuditOut,
    HostChange,
    HostCommandResult,
    HostLoginKey,
    HostOut,
    HostPassword,
    HostSample,
    HostTrust,
    KeyedHostCommand,
    NewHardening,
    NewHostRun,
)
from dalang.runs.runs.api import RunOut

router = Router(
    prefix="/hosts", tags=["hosts"], access=by_method(Capability.HOSTS_READ, Capability.HOSTS_WRITE)
)
_EXECUTE = needs(Capability.HOSTS_EXECUTE)
_SPAWN = needs(Capability.HOSTS_EXECUTE, Capability.RUNS_SPAWN)


router.serve("GET", service.list_hosts)
router.serve(
    "POST",
    service.add_host,
    status_code=201,
    description="Nothing connects yet. Check it to see its key, then trust that.",
)
router.serve("GET /{host}", service.show_host, name="get_host")


@router.patch("/{host}")
async def change_host(
    host: str, change: HostChange, app: CurrentApp, actor: CurrentActor
) -> HostOut:
    return await app.db.write(service.change_host, actor, host, change)


@router.delete("/{host}")
async def remove_host(host: str, app: CurrentApp, actor: CurrentActor) -> HostOut:
    """Its history goes, and its console and agents stop. Nothing on the server changes."""
    return await app.db.write(service.remove_host, actor, host)


@router.get("/{host}/key")
async def get_host_login_key(host: str, app: CurrentApp) -> HostLoginKey:
    return await access.login_key(app, host)


@router.post("/{host}/trust")
@allow(_EXECUTE)
async def trust_host(host: str, seen: HostTrust, app: CurrentApp, actor: CurrentActor) -> HostOut:
    """Pin the host key that has this fingerprint, in place of any other."""
    return await access.trust(app, actor, host, seen.fingerprint)


@router.post("/{host}/authorize")
@allow(ADMIN)
async def authorize_on_host(host: str, login: HostPassword, app: CurrentApp) -> HostOut:
    """Log in once with a password, to add Dalang's key. The password is not kept."""
    return await access.authorize(app, host, login.password)


router.serve("POST /{host}/check", health.check_now, name="check_host")


@router.get("/{host}/health")
async def get_host_health(
    host: str,
    app: CurrentApp,
    hours: Annotated[int, Query(ge=1, le=24 * health.KEPT_DAYS)] = 24,
) -> list[HostSample]:
    """Oldest first, and 300 points at most: where checks share one, it has the worst of them."""
    return await app.db.read(health.history, host, hours)


router.serve(
    "GET /{host}/audits", audits.list_audits, name="list_host_audits", description="Newest first."
)


@router.post("/{host}/audits", status_code=201)
async def audit_host(host: str, app: CurrentApp, actor: CurrentActor) -> HostAuditOut:
    return await audits.audit_now(app, actor, host)


router.serve(
    "POST /{host}/hardening-preview",
    hardening.preview,
    name="preview_hardening",
    access=_EXECUTE,
    description="It changes nothing.",
)


@router.post("/{host}/hardenings", status_code=201)
@allow(_EXECUTE)
async def harden_host(
    host: str, new: NewHardening, app: CurrentApp, actor: CurrentActor
) -> HardeningOut:
    """Make the previewed changes. `state` says whether they were kept."""
    return await hardening.harden(app, actor, host, new)


router.serve("GET /{host}/hardenings", hardening.list_hardenings, description="Newest first.")


@router.post("/{host}/commands")
@allow(_EXECUTE | RUN)
async def run_on_host(
    host: str, what: KeyedHostCommand, app: CurrentApp, actor: CurrentActor
) -> HostCommandResult:
    """A run reaches only the host that it was started for, and waits for a person's leave."""
    return await commands.execute(app, actor, host, what, what.key)


@router.post("/{host}/console")
@allow(_SPAWN)
async def open_host_console(host: str, app: CurrentApp, actor: CurrentActor) -> RunOut:
    """The host's live console, or a new one."""
    return await app.db.write(sessions.open_console, actor, host)


@router.post("/{host}/runs", status_code=201)
@allow(_SPAWN)
async def start_host_agent(
    host: str, new: NewHostRun, app: CurrentApp, actor: CurrentActor
) -> RunOut:
    return await sessions.start_agent(app, actor, host, new)
