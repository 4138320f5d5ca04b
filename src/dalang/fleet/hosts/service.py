"""The register of hosts, and which key each is trusted with."""

import sqlalchemy as sa

from dalang.core.actors import Actor
from dalang.core.errors import Conflict, NotFound
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.fleet.hosts.events import HostChanged, HostRemoved, HostTrusted
from dalang.fleet.hosts.models import Hardening, HardeningState, Host, HostAudit, Sample
from dalang.fleet.hosts.schemas import HostChange, HostOut, HostSample, NewHost
from dalang.runs.runs.api import IS_ACTIVE, Run, Wanted, request_end

MOST_HOSTS = 500


def get_host(uow: UnitOfWork, typed: str) -> Host:
    """By its name, its id, or a unique prefix of the id."""
    named = _named(uow, typed)
    if len(named) > 1:  # two machines each added one
        ids = ", ".join(host.id for host in named)
        raise Conflict(f"More than one host is called {typed}: {ids}. Use the id.")
    try:
        return named[0] if named else find(uow.session, Host, typed)
    except NotFound:
        message = f"There is no host {typed[:100]!r}. See `dalang host list`."
        raise NotFound(message, code="host_not_found") from None


def _named(uow: UnitOfWork, name: str) -> list[Host]:
    return list(
        uow.session.scalars(sa.select(Host).where(sa.func.lower(Host.name) == name.lower()))
    )


def add_host(uow: UnitOfWork, actor: Actor, new: NewHost) -> HostOut:
    """Nothing connects to it until it is checked."""
    if uow.count(Host) >= MOST_HOSTS:
        raise Conflict(f"There can be {MOST_HOSTS} hosts. Remove one first.")
    _refuse_taken(uow, new.name, None)
    host = uow.add(Host(**new.model_dump(exclude_none=True), created_at=uow.now))
    uow.record(HostChanged(host_id=host.id), actor)
    return view(uow, host)


def change_host(uow: UnitOfWork, actor: Actor, typed: str, change: HostChange) -> HostOut:
    host = get_host(uow, typed)
    if change.name:
        _refuse_taken(uow, change.name, host)
    _refuse_while_hardening(uow, host)
    given = change.model_dump(exclude_none=True)
    if any(getattr(host, name) != value for name, value in given.items()):
        for name, value in given.items():
            setattr(host, name, value)
        host.checked_at = None
        uow.record(HostChanged(host_id=host.id), actor)
    return view(uow, host)


def _refuse_taken(uow: UnitOfWork, name: str, own: Host | None) -> None:
    if any(other is not own for other in _named(uow, name)):
        raise Conflict(f"There is a host called {name} already. Choose another name.")


def is_being_hardened(uow: UnitOfWork, host: Host) -> bool:
    found = sa.exists().where(
        Hardening.host_id == host.id, Hardening.state == HardeningState.APPLYING
    )
    return bool(uow.session.scalar(sa.select(found)))


def _refuse_while_hardening(uow: UnitOfWork, host: Host) -> None:
    if is_being_hardened(uow, host):
        raise Conflict(f"{host.name} is being hardened. Try again when that has ended.")


def remove_host(uow: UnitOfWork, actor: Actor, typed: str) -> HostOut:
    """Its history goes, and its console and agents stop. Nothing on the server changes."""
    host = get_host(uow, typed)
    _refuse_while_hardening(uow, host)
    removed = view(uow, host)
    forget(uow, actor, host)
    return removed


def forget(uow: UnitOfWork, actor: Actor, host: Host) -> None:
    for run in uow.session.scalars(sa.select(Run).filter_by(host_id=host.id).where(IS_ACTIVE)):
        request_end(uow, run, Wanted.STOPPED, actor)
    uow.session.delete(host)
    uow.session.flush()
    uow.record(HostRemoved(host_id=host.id), actor)


def pin(uow: UnitOfWork, actor: Actor, typed: str, key: str, fingerprint: str) -> None:
    """The only place where a pin is set."""
    host = get_host(uow, typed)
    host.pinned_key, host.offered_key, host.audited_at = key, None, None
    uow.record(HostTrusted(host_id=host.id, fingerprint=fingerprint), actor)


def list_hosts(uow: UnitOfWork, paging: Paging) -> Page[HostOut]:
    return uow.page(sa.select(Host).order_by(Host.name), paging).map(lambda host: view(uow, host))


def show_host(uow: UnitOfWork, host: str) -> HostOut:
    return view(uow, get_host(uow, host))


def audits_of(host: Host) -> sa.Select[HostAudit]:
    return sa.select(HostAudit).filter_by(host_id=host.id).order_by(HostAudit.time.desc())


def view(uow: UnitOfWork, host: Host) -> HostOut:
    shown = HostOut.model_validate(host)
    samples = sa.select(Sample).filter_by(host_id=host.id).order_by(Sample.time.desc())
    if sample := uow.session.scalar(samples.limit(1)):
        shown.health = HostSample.model_validate(sample)
    if audit := uow.session.scalar(audits_of(host).limit(1)):
        shown.failing = sum(item["state"] == "fail" for item in audit.items)
    return shown
