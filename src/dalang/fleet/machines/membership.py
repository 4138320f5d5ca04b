"""Becoming a member of a hub, and leaving it."""

import re
import secrets
import shutil
import socket
from contextlib import suppress
from dataclasses import replace

import sqlalchemy as sa

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError, InvalidInput
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.vault import seal
from dalang.fleet.machines import hub, hub_config, invitations, link, peers
from dalang.fleet.machines.events import LinkChanged, MembershipChanged, ResyncRequested
from dalang.fleet.machines.models import (
    LOCK,
    Claim,
    Invitation,
    Lease,
    LinkState,
    Membership,
    Offer,
    Peer,
    membership,
    require_member,
)
from dalang.fleet.machines.schemas import (
    USUAL_LEASE_SECONDS,
    ExistingCluster,
    HubStatus,
    InvitationCode,
    NewHub,
)
from dalang.fleet.machines.subjects import LIVE
from dalang.fleet.machines.views import status
from dalang.fleet.machines.wire import HubRefused, HubUnreachable, Login

_USUAL_PORT = 4222
_EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


async def at_boot(app: App) -> None:
    if member := await app.db.read(membership):
        await app.db.write(link.set_state, LinkState.DOWN)
        app.spawn(_resume(app, member))


async def _resume(app: App, member: Membership) -> None:
    async with app.lock(LOCK):
        if member.runs_hub:
            with suppress(DalangError):  # the supervisor goes on trying, and shows why
                await hub.start(app)
        link.start(app)


async def start_hub(app: App, actor: Actor, new: NewHub) -> HubStatus:
    """On a hub that is running, it applies what is given."""
    hub.program()
    async with app.lock(LOCK):
        before = await app.db.read(membership)
        await app.db.write(_plan_hub, new)
        await link.stop(app)
        try:
            await hub.start(app)
        except DalangError:
            await _take_back(app, actor, before)
            raise
        await app.db.write(lambda uow: uow.record(MembershipChanged(joined=True), actor))
        link.start(app)
        # Under the lock, so that no invitation is made before the hub has its buckets.
        return await _until_connected(app)


def _plan_hub(uow: UnitOfWork, new: NewHub) -> None:
    member = membership(uow)
    if member and not member.runs_hub:
        raise _already_joined(member)
    if member and new.name not in (None, member.name):
        raise Conflict(f"This machine is {member.name} at its hub, and keeps that name.")
    if member is None:
        certificate, key = hub_config.make_certificate(uow.now)
        member = Membership(
            name=new.name or _own_name(),
            sealed_password=seal(uow.home, secrets.token_urlsafe(32)),
            certificate=certificate,
            tls_name=hub_config.TLS_NAME,
            sealed_hub_key=seal(uow.home, key),
            lease_seconds=USUAL_LEASE_SECONDS,
        )
    host = new.host or member.hub_host or "127.0.0.1"
    usual_address = socket.gethostname() if host in _EVERYWHERE else host
    kept_address = member.hub_address if host == member.hub_host else None
    member.hub_host, member.hub_address = host, new.address or kept_address or usual_address
    # "Any port" keeps the one that invitations already name.
    any_port = _free_port(host) if new.port == 0 and not member.hub_port else _USUAL_PORT
    member.hub_port = new.port or member.hub_port or any_port
    member.urls = [invitations.url_of(_EVERYWHERE.get(host, host), member.hub_port)]
    member.lease_seconds = new.lease_seconds or member.lease_seconds
    uow.add(member)


async def _take_back(app: App, actor: Actor, before: Membership | None) -> None:
    """A start that failed changes nothing."""
    await hub.stop(app)
    if before is None:
        await app.db.write(_leave, actor)
    else:
        before.link = LinkState.DOWN
        await app.db.write(lambda uow: uow.session.merge(before))
        app.spawn(_resume(app, before))


def _own_name() -> str:
    host = socket.gethostname().partition(".")[0].lower()
    return re.sub(r"[^a-z0-9]+", "-", host)[:40].strip("-") or "hub"


def _free_port(host: str) -> int:
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            probe.bind((host, 0))
            return int(probe.getsockname()[1])
    except OSError as error:
        raise InvalidInput(f"Cannot listen on {host}: {error.strerror}.") from None


async def join(app: App, actor: Actor, given: InvitationCode) -> HubStatus:
    return await _join(app, actor, invitations.read_code(given.code))


async def use_cluster(app: App, actor: Actor, cluster: ExistingCluster) -> HubStatus:
    return await _join(app, actor, Login(tls_name=None, **cluster.model_dump()))


async def _join(app: App, actor: Actor, login: Login) -> HubStatus:
    """A member may come with a new credential or address, and keeps its terms and its tasks."""
    async with app.lock(LOCK):
        member = await app.db.read(membership)
        if member and (member.runs_hub or member.name != login.name):
            raise _already_joined(member)
        login = await _try(login, member)
        await link.stop(app)
        await app.db.write(_store, actor, login)
        link.start(app)
    return await _until_connected(app)


async def _try(login: Login, member: Membership | None) -> Login:
    try:
        live = await link.connect(login)
    except HubRefused:  # also the answer to one who connects just as another is invited
        live = await link.connect(login)
    try:
        entry = await live.get(LIVE, login.name)
    finally:
        await live.close()
    rival = peers.parse(entry.value) if entry else None
    if rival and rival.instance != (member and member.instance):
        raise Conflict(
            f"A machine called {login.name} is at the hub, or was in the last "
            f"{live.lease_seconds} s. Each machine needs an invitation of its own.",
            code="name_in_use",
        )
    return replace(login, lease_seconds=live.lease_seconds)


def _store(uow: UnitOfWork, actor: Actor, login: Login) -> None:
    member = membership(uow) or Membership(name=login.name)
    for name in ("urls", "certificate", "tls_name", "lease_seconds", "replicas"):
        setattr(member, name, getattr(login, name))
    member.sealed_password = seal(uow.home, login.password)
    uow.session.info["membership"] = uow.add(member)
    uow.record(MembershipChanged(joined=True), actor)


def _already_joined(member: Membership) -> Conflict:
    return Conflict(
        f"This machine is {member.name} at {member.urls[0]} already. Leave that hub first: "
        "dalang machine leave",
        code="already_joined",
    )


async def _until_connected(app: App) -> HubStatus:
    async def check() -> Membership | None:
        member = await app.db.read(require_member)
        return member if member.connected or member.problem else None

    member = await app.events.until(check, lambda e: isinstance(e, LinkChanged | MembershipChanged))
    if member.problem:
        raise HubUnreachable(f"{member.problem} This machine goes on trying.")
    return await status(app)


async def resync(app: App, actor: Actor) -> HubStatus:
    """Replies when everything has been pulled again."""

    def forget_the_store(uow: UnitOfWork) -> None:
        require_member(uow).store = None
        uow.record(ResyncRequested(), actor)

    async with app.lock(LOCK):
        await link.stop(app)
        await app.db.write(forget_the_store)
        link.start(app)
    return await _until_connected(app)


async def leave(app: App, actor: Actor) -> HubStatus:
    """The backlog stays, and so do its tombstones. A hub that this machine runs ends."""
    async with app.lock(LOCK):
        await app.db.read(_refuse_leaving_with_work)
        await link.stop(app)
        await hub.stop(app)
        await app.db.write(_leave, actor)
        shutil.rmtree(hub.folder(app), ignore_errors=True)
    return await status(app)


def _refuse_leaving_with_work(uow: UnitOfWork) -> None:
    require_member(uow)
    busy = sa.select(Lease.task_id).join(Claim, Claim.task_id == Lease.task_id).where(Claim.active)
    if ids := uow.session.scalars(busy.limit(10)).all():
        raise Conflict(
            f"Shared tasks are under way here, and another machine would take them over: "
            f"{', '.join(ids)}. Let them finish, or move or cancel them."
        )


def _leave(uow: UnitOfWork, actor: Actor) -> None:
    for table in (Membership, Invitation, Peer, Offer, Claim, Lease):
        uow.session.execute(sa.delete(table))
    uow.session.info["membership"] = None
    uow.record(MembershipChanged(joined=False), actor)
