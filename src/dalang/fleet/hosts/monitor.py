"""The checks and audits that nobody asks for. Only a trusted host is ever called unasked."""

import asyncio
from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from dalang.core.actors import SYSTEM
from dalang.core.app import App
from dalang.core.errors import Conflict, NotFound
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.hosts import audits, health, service
from dalang.fleet.hosts.events import HostChanged, HostStateChanged
from dalang.fleet.hosts.models import Host, HostState
from dalang.fleet.hosts.settings import HostSettings

_AT_ONCE = 16


def _places(_: App) -> asyncio.Semaphore:
    return asyncio.Semaphore(_AT_ONCE)


def _trusted(uow: UnitOfWork) -> list[str]:
    return list(uow.session.scalars(sa.select(Host.id).where(Host.pinned_key.is_not(None))))


def _claim_audit(uow: UnitOfWork, host_id: str) -> None:
    """An audit that fails is not tried again at every pass."""
    service.get_host(uow, host_id).audited_at = uow.now


async def watch(app: App, host_id: str) -> None:
    """The safety pass comes by once a minute, which is as often as a check can be due."""
    settings, now = app.settings.of(HostSettings), app.clock()
    with suppress(NotFound, Conflict):
        async with app.resource(_places):
            host = await app.db.read(service.get_host, host_id)
            if host.pinned_key is None:
                return
            state, pause = host.state, timedelta(minutes=settings.check_minutes, seconds=-30)
            if host.checked_at is None or host.checked_at + pause <= now:
                state = (await health.check(app, host_id)).state
            pause = timedelta(hours=settings.audit_hours)
            is_due = host.audited_at is None or host.audited_at + pause <= now
            if is_due and state in (HostState.OK, HostState.WARNING):
                await app.db.write(_claim_audit, host_id)
                await audits.audit_now(app, SYSTEM, host_id)


RECONCILER = Reconciler(
    "hosts",
    _trusted,
    watch,
    [wake_on(HostChanged, lambda e: e.host_id), wake_on(HostStateChanged, lambda e: e.host_id)],
)
