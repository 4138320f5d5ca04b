"""Switching the sandbox and keeping its allowlist, which only an admin's login may."""

import os
from contextlib import suppress

import sqlalchemy as sa

from dalang.base.sandbox import refusals
from dalang.base.sandbox.events import HostRefused
from dalang.base.sandbox.files import SandboxFiles
from dalang.base.sandbox.schemas import RefusedHost, SandboxChange, SandboxOut
from dalang.base.sandbox.settings import SandboxSettings, is_on
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, NotFound
from dalang.core.events import EventRow
from dalang.core.settings import Change, SettingChanged, Settings
from dalang.core.unit_of_work import UnitOfWork
from dalang.system import sandbox

_MOST_SHOWN, _LOOKED_AT = 20, 200
_RECENT_EVENTS = 100_000


async def problem(app: App) -> str | None:
    """Why there can be no sandbox here. One that worked is not tried again."""
    if "works" in (known := app.resource(_probed)):
        return None
    if not (found := await sandbox.problem()):
        known.add("works")
    return found


def _probed(_app: App) -> set[str]:
    return set()


async def require_working(app: App) -> None:
    if found := await problem(app):
        raise sandbox.NoSandbox(found)


def switched_off(settings: Settings) -> str | None:
    if settings.of(SandboxSettings).enabled:
        return None
    return (
        "Production mode needs the sandbox, which is off. Set `enabled = true` under "
        f"[sandbox] in {settings.path}, or DALANG_SANDBOX_ENABLED=true."
    )


async def require_for_production(app: App) -> None:
    if app.settings.production:
        if found := await problem(app):
            raise sandbox.NoSandbox(f"Production mode needs the sandbox. {found}")
        if found := switched_off(app.settings):
            raise sandbox.NoSandbox(found)


async def at_boot(app: App) -> None:
    if SandboxFiles(app.home).root.exists():  # its runs may have outlived the last server
        share_socket(app)
        refusals.attend(app)


def share_socket(app: App) -> None:
    """A mounted socket would go stale at a restart, and its own folder has tmux's in it too."""
    link = SandboxFiles(app.home).socket
    link.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileNotFoundError):
        if not (link.exists() and link.samefile(app.home.api_socket)):
            link.unlink(missing_ok=True)
            os.link(app.home.api_socket, link)


async def show(app: App) -> SandboxOut:
    hosts = app.settings.of(SandboxSettings).hosts
    return SandboxOut(
        enabled=is_on(app.settings),
        required=app.settings.production,
        problem=await problem(app),
        hosts=hosts,
        refused=await app.db.read(_refused, hosts),
    )


def _refused(uow: UnitOfWork, allowed: list[str]) -> list[RefusedHost]:
    query = sa.select(EventRow).filter_by(type=HostRefused.type).order_by(EventRow.id.desc())
    newest = uow.session.scalar(sa.select(sa.func.max(EventRow.id))) or 0
    query = query.where(EventRow.id > newest - _RECENT_EVENTS)
    latest: dict[str, RefusedHost] = {}
    for row in uow.session.scalars(query.limit(_LOOKED_AT)):
        if (host := row.data["host"]) not in allowed and host not in latest:
            latest[host] = RefusedHost(
                host=host, by=row.data["by"], task_id=row.task_id, time=row.time
            )
    return list(latest.values())[:_MOST_SHOWN]


async def change(app: App, actor: Actor, wanted: SandboxChange) -> SandboxOut:
    if wanted.enabled:
        await require_working(app)
    elif wanted.enabled is False and app.settings.production:
        raise Conflict("The server is in production mode, which needs the sandbox.")
    hosts = app.settings.of(SandboxSettings).hosts
    if unknown := [host for host in wanted.disallow if host not in hosts]:
        raise NotFound(f"{unknown[0]} is not on the allowlist. `dalang sandbox show` lists it.")
    values: dict[str, object] = {} if wanted.enabled is None else {"enabled": wanted.enabled}
    if wanted.allow or wanted.disallow:
        values["hosts"] = sorted({*hosts, *wanted.allow} - {*wanted.disallow})
    app.settings.store_all([Change(SandboxSettings, key, value) for key, value in values.items()])
    for key in values:
        changed = SettingChanged(key=f"{SandboxSettings.table}.{key}")
        await app.db.write(UnitOfWork.record, changed, actor)
    refusals.publish_hosts(app)  # before the reply, so that a retry can follow at once
    return await show(app)
