"""A host's health: one check, and its figures over time."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.app import App
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.hosts import remote, service
from dalang.fleet.hosts.events import HostStateChanged
from dalang.fleet.hosts.models import Host, HostState, Sample
from dalang.fleet.hosts.schemas import HostOut, HostSample
from dalang.system import ssh

KEPT_DAYS, MOST_POINTS = 30, 300
_LIMITS = {
    "disk": (90, "A disk is more than 90% full."),
    "memory": (95, "More than 95% of its memory is in use."),
    "load": (200, "Its load is more than twice its cores."),
}
_FIGURES = ("load", "memory", "disk", "login_ms", "uptime_seconds")


@dataclass
class _Finding:
    state: HostState
    detail: str | None = None
    offered_key: str | None = None
    system: str | None = None
    figures: dict[str, float | None] = field(default_factory=dict)


async def check_now(app: App, host: str) -> HostOut:
    return await check(app, (await app.db.read(service.get_host, host)).id)


async def check(app: App, host_id: str) -> HostOut:
    """Of a host that is not trusted yet, it only fetches the key."""
    async with app.lock("host check", host_id):
        host = await app.db.read(service.get_host, host_id)
        return await app.db.write(_store, host_id, await _look(app, host))


async def _look(app: App, host: Host) -> _Finding:
    try:
        if host.pinned_key is None:
            offered = await ssh.offered_key(host.address, host.port)
            return _Finding(HostState.UNTRUSTED, offered_key=offered)
        target, began = remote.target(app.home, host), time.perf_counter()
        async with ssh.connect(target) as connection:
            login_ms = 1000 * (time.perf_counter() - began)
            return _read(await remote.facts(connection, "health", root=False), login_ms)
    except ssh.KeyChanged as error:
        found = _Finding(HostState.KEY_CHANGED, error.message)
        with suppress(ssh.SshFailed):
            found.offered_key = await ssh.offered_key(host.address, host.port)
        return found
    except ssh.LoginRefused as error:
        return _Finding(HostState.REFUSED, error.message)
    except ssh.SshFailed as error:
        return _Finding(HostState.UNREACHABLE, remote.short(error.message, 500))


def _read(facts: remote.Facts, login_ms: float) -> _Finding:
    def number(name: str) -> float | None:
        with suppress(KeyError, ValueError):
            if 0 <= (value := float(facts[name])) < 1e12:
                return round(value, 2)
        return None

    load, cores = number("load"), number("cores")
    figures = {
        "load": round(100 * load / cores, 1) if load is not None and cores else None,
        "memory": number("memory"),
        "disk": number("disk"),
        "login_ms": round(login_ms),
        "uptime_seconds": number("uptime"),
    }
    worries = [text for name, (most, text) in _LIMITS.items() if (figures[name] or 0) > most]
    if figures["memory"] is None:
        worries.append("It gave no figures. They need Linux, and a user with a shell.")
    state, system = HostState.WARNING if worries else HostState.OK, facts.get("system", "")
    return _Finding(state, " ".join(worries) or None, None, remote.short(system, 100), figures)


def _store(uow: UnitOfWork, host_id: str, found: _Finding) -> HostOut:
    host = service.get_host(uow, host_id)
    before = host.state, host.detail, host.offered_key
    was_reached = host.state in (HostState.OK, HostState.WARNING)
    host.state, host.detail, host.offered_key = found.state, found.detail, found.offered_key
    host.system, host.checked_at = found.system or host.system, uow.now
    if host.pinned_key:
        uow.add(Sample(host_id=host.id, time=uow.now, **found.figures))
        old = Sample.time < uow.now - timedelta(days=KEPT_DAYS)
        uow.session.execute(sa.delete(Sample).where(Sample.host_id == host.id, old))
    if before != (host.state, host.detail, host.offered_key):
        uow.record(HostStateChanged(host_id=host.id, state=host.state, detail=host.detail))
        if host.detail and (was_reached or host.state is HostState.KEY_CHANGED):
            # Once a day for each state, however often a host comes and goes.
            key = f"host:{host.id}:{host.state}:{uow.now:%F}"
            level = Level.WARNING if host.state is HostState.WARNING else Level.ERROR
            notify(uow, key, level, f"The host {host.name} needs a look", host.detail)
    return service.view(uow, host)


def history(uow: UnitOfWork, typed: str, hours: int) -> list[HostSample]:
    """Oldest first. Where checks must share a point, it has the worst of them."""
    recent = Sample.time >= uow.now - timedelta(hours=hours)
    query = sa.select(Sample).filter_by(host_id=service.get_host(uow, typed).id).where(recent)
    samples = uow.session.scalars(query.order_by(Sample.time)).all()
    size = math.ceil(len(samples) / MOST_POINTS) or 1

    def worst(group: list[Sample]) -> HostSample:
        columns = {name: [getattr(sample, name) for sample in group] for name in _FIGURES}
        most = {name: None if None in values else max(values) for name, values in columns.items()}
        return HostSample(time=group[-1].time, **most)

    return [worst(list(samples[start : start + size])) for start in range(0, len(samples), size)]
