"""What other machines learn of a host: where it is. Each pins its key and logs in for itself."""

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.events import LoggedEvent
from dalang.core.sync import SYNC, Shared, SyncedKind
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.hosts import service
from dalang.fleet.hosts.events import HostChanged, HostRemoved
from dalang.fleet.hosts.models import Host
from dalang.fleet.hosts.schemas import HostAddress, HostName, HostPort, HostUser


class SharedHost(Shared):
    name: HostName
    address: HostAddress
    port: HostPort
    user: HostUser


def _read(uow: UnitOfWork, key: str) -> SharedHost | None:
    host = uow.session.get(Host, key)
    return SharedHost.model_validate(host) if host else None


def _describe(host: Host) -> str:
    return f"{host.name} ({host.user}@{host.address}, port {host.port})"


def _write(uow: UnitOfWork, key: str, shared: SharedHost) -> None:
    if (host := uow.session.get(Host, key)) is None:
        uow.add(Host(id=key, created_at=uow.now, **shared.model_dump()))
    else:
        before = _describe(host)
        for name, value in shared:
            setattr(host, name, value)
        if host.pinned_key and _describe(host) != before:
            host.checked_at = None
            body = f"{before} is now {_describe(host)}. The key that you pinned here stays."
            notify(uow, new_id(), Level.WARNING, "Another machine changed a host", body)
    uow.record(HostChanged(host_id=key), SYNC)


def _delete(uow: UnitOfWork, key: str) -> None:
    if host := uow.session.get(Host, key):
        service.forget(uow, SYNC, host)


def _touched(event: LoggedEvent) -> str | None:
    return event.data["host_id"] if event.type in (HostChanged.type, HostRemoved.type) else None


HOSTS = SyncedKind(
    "host",
    SharedHost,
    lambda uow: uow.session.scalars(sa.select(Host.id)),
    _touched,
    _read,
    _write,
    _delete,
)
