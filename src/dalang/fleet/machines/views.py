"""Showing the hub and its machines."""

import sqlalchemy as sa

from dalang.base.accounts.api import why_stopped
from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import NotFound
from dalang.core.unit_of_work import Paging, UnitOfWork
from dalang.fleet.machines import hub, outbox, peers
from dalang.fleet.machines.models import Invitation, Peer, SyncedRecord, membership
from dalang.fleet.machines.schemas import (
    Heartbeat,
    HubStatus,
    MachineOut,
    MembershipOut,
    StuckRecord,
)

_MOST_STUCK = 20


async def status(app: App) -> HubStatus:
    return await app.db.read(_status, app.resource(hub.supervisor).problem)


def _status(uow: UnitOfWork, hub_problem: str | None) -> HubStatus:
    if (member := membership(uow)) is None:
        return HubStatus(membership=None)
    stuck = sa.select(SyncedRecord).where(SyncedRecord.problem.is_not(None))
    page = uow.page(stuck, Paging(_MOST_STUCK)).map(StuckRecord.model_validate)
    derived = {
        "problem": hub_problem or member.problem,
        "unsent": outbox.count_unsent(uow, member),
        "stuck": page.items,
        "stuck_count": page.total,
    }
    names = MembershipOut.model_fields.keys() - derived
    shown = MembershipOut.model_validate({name: getattr(member, name) for name in names} | derived)
    return HubStatus(membership=shown)


def require_known(uow: UnitOfWork, name: str) -> None:
    if name not in (names := [machine.name for machine in list_machines(uow, SYSTEM)]):
        raise NotFound(
            f"The hub has no machine called {name}. It has: {', '.join(names[:20])}.",
            code="machine_not_found",
        )


def list_machines(uow: UnitOfWork, actor: Actor) -> list[MachineOut]:
    """This one first. None while it is alone."""
    if (member := membership(uow)) is None:
        return []
    invited = {each.name: each for each in uow.session.scalars(sa.select(Invitation))}
    known = {peer.name: peer for peer in uow.session.scalars(sa.select(Peer))}
    own = Peer(online=member.connected, heartbeat=peers.heartbeat_of(member).model_dump())

    def view(name: str, peer: Peer | None) -> MachineOut:
        said = Heartbeat.model_validate(peer.heartbeat if peer else {})
        state = "invited" if peer is None else "online" if peer.online else "offline"
        is_unknown = peer is not None and peer is not own and not member.connected
        made = invited.get(name) if actor.is_admin else None
        return MachineOut.model_validate(
            said.model_dump()
            | {"made_by": made and made.made_by, "stopped": made and why_stopped(uow, made)}
            | {"name": name, "is_self": peer is own, "revocable": name in invited}
            | {"state": "unknown" if is_unknown else state, "since": peer and peer.since}
        )

    others = (view(name, known.get(name)) for name in sorted({*invited, *known}))
    return [view(member.name, own), *others]
