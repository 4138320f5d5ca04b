"""The credentials of a hub that this machine runs."""

import base64
import secrets

import sqlalchemy as sa
from pydantic import BaseModel

from dalang.base.accounts.api import TokenRevoked, UserChanged, UserRemoved, record_maker
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput, NotFound
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.vault import seal
from dalang.fleet.machines import hub
from dalang.fleet.machines.events import MachineInvited, MachineRevoked
from dalang.fleet.machines.hub_config import TLS_NAME
from dalang.fleet.machines.models import LOCK, Invitation, Membership, Peer, require_member
from dalang.fleet.machines.schemas import (
    USUAL_LEASE_SECONDS,
    Certificate,
    HubUrl,
    InvitationOut,
    MachineName,
    NewInvitation,
    Password,
)
from dalang.fleet.machines.wire import Login, is_loopback

MOST_MACHINES = 500
_PREFIX = "dlm_"


class _Code(BaseModel):
    name: MachineName
    url: HubUrl
    password: Password
    certificate: Certificate


def url_of(host: str, port: int) -> str:
    return f"tls://[{host}]:{port}" if ":" in host else f"tls://{host}:{port}"


def read_code(typed: str) -> Login:
    try:
        encoded = "".join(typed.split()).removeprefix(_PREFIX)  # mail and terminals wrap it
        code = _Code.model_validate_json(base64.urlsafe_b64decode(encoded))
    except ValueError:
        raise InvalidInput(
            "That is not a whole invitation. Copy all that `dalang machine invite NAME` printed.",
            code="bad_invitation",
        ) from None
    return Login(
        code.name, [code.url], code.password, code.certificate, TLS_NAME, USUAL_LEASE_SECONDS, 1
    )


async def invite(app: App, actor: Actor, new: NewInvitation) -> InvitationOut:
    async with app.lock(LOCK):
        invitation = await app.db.write(_invite, actor, new.name)
        await hub.reload(app)
    return invitation


def _invite(uow: UnitOfWork, actor: Actor, name: str) -> InvitationOut:
    owner, password = _owner(uow), secrets.token_urlsafe(32)
    if name == owner.name:
        raise Conflict(f"{name} is this machine. Choose another name.", code="name_in_use")
    if uow.session.get(Invitation, name):
        raise Conflict(
            f"{name} has been invited already. For a new code, first: dalang machine revoke {name}",
            code="name_in_use",
        )
    if uow.count(Invitation) >= MOST_MACHINES:
        raise Conflict(f"A hub can invite {MOST_MACHINES} machines. Revoke one first.")
    invitation = Invitation(name=name, sealed_password=seal(uow.home, password), created_at=uow.now)
    record_maker(invitation, actor)
    uow.add(invitation)
    uow.record(MachineInvited(name=name), actor)
    url = url_of(owner.hub_address or "", owner.hub_port or 0)
    code = _Code(name=name, url=url, password=password, certificate=owner.certificate or "")
    encoded = base64.urlsafe_b64encode(code.model_dump_json().encode()).decode()
    return InvitationOut(name=name, code=_PREFIX + encoded, url=url, loopback=is_loopback(url))


async def revoke(app: App, actor: Actor, name: str) -> None:
    """Its sockets are closed when this returns."""
    async with app.lock(LOCK):
        await app.db.write(_revoke, actor, name.lower())
        await hub.reload(app)


def _revoke(uow: UnitOfWork, actor: Actor, name: str) -> None:
    _owner(uow)
    if (invitation := uow.session.get(Invitation, name)) is None:
        raise NotFound(f"No machine called {name[:40]!r} was invited.", code="machine_not_found")
    uow.session.delete(invitation)
    uow.session.execute(sa.delete(Peer).filter_by(name=name))
    uow.record(MachineRevoked(name=name), actor)


def _owner(uow: UnitOfWork) -> Membership:
    if not (member := require_member(uow)).runs_hub:
        raise Conflict(
            "Credentials come from the machine that runs the hub, or from the configuration of "
            "your own cluster: see `dalang hub permissions`.",
            code="not_the_hub",
        )
    return member


async def _follow_makers(app: App, _key: str) -> None:
    async with app.lock(LOCK):
        if await app.db.read(lambda uow: uow.count(Invitation)):
            await hub.reload(app)


# Nothing is pending at boot, when the hub's configuration is written anew.
FOLLOW_MAKERS = Reconciler(
    "invitations",
    pending=lambda uow: (),
    step=_follow_makers,
    wakes=[wake_on(event, lambda _: "hub") for event in (UserChanged, UserRemoved, TokenRevoked)],
)
