"""Which machines may reach this one. Only a login here changes that."""

import sqlalchemy as sa

from dalang.base.accounts.api import record_maker, why_stopped
from dalang.core.actors import SYSTEM, Actor, Capability, Credential
from dalang.core.errors import Conflict, NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines.api import (
    MachineRevoked,
    MembershipChanged,
    require_known,
    require_member,
)
from dalang.fleet.relay.events import RelayGranted, RelayGrantEnded
from dalang.fleet.relay.models import RelayGrant
from dalang.fleet.relay.schemas import NewRelayGrant, RelayGrantOut

#: All of them must fit in a report of presence, with room for the runs.
MOST_GRANTS = 100


def every(uow: UnitOfWork) -> list[RelayGrant]:
    return list(uow.session.scalars(sa.select(RelayGrant).order_by(RelayGrant.machine)))


def in_force(uow: UnitOfWork) -> list[RelayGrant]:
    return [each for each in every(uow) if not why_stopped(uow, each)]


def list_grants(uow: UnitOfWork) -> list[RelayGrantOut]:
    return [
        RelayGrantOut.model_validate(each).model_copy(update={"stopped": why_stopped(uow, each)})
        for each in every(uow)
    ]


def grant(uow: UnitOfWork, actor: Actor, machine: str, new: NewRelayGrant) -> RelayGrantOut:
    """It replaces that machine's earlier grant."""
    if require_member(uow).name == machine:
        raise Conflict(f"{machine} is this machine. Name the one that is to reach it.")
    require_known(uow, machine)
    row = uow.session.get(RelayGrant, machine)
    if row is None and len(every(uow)) >= MOST_GRANTS:
        raise Conflict(f"A machine gives at most {MOST_GRANTS} grants. End one first.")
    row = row or RelayGrant(machine=machine)
    row.capabilities = sorted({Capability.RUNS_READ.value, *new.capabilities})
    row.logs, row.granted_at = new.logs, uow.now
    record_maker(row, actor)
    uow.add(row)
    uow.record(RelayGranted(machine=machine, capabilities=row.capabilities, logs=row.logs), actor)
    return RelayGrantOut.model_validate(row)


def end(uow: UnitOfWork, actor: Actor, machine: str) -> None:
    if (row := uow.session.get(RelayGrant, machine)) is None:
        raise NotFound(f"{machine} has no grant on this machine.", code="grant_not_found")
    uow.session.delete(row)
    uow.record(RelayGrantEnded(machine=machine), actor)


def follow_revocation(uow: UnitOfWork, revoked: MachineRevoked) -> None:
    """The name may be given to another computer."""
    if uow.session.get(RelayGrant, revoked.name):
        end(uow, SYSTEM, revoked.name)


def follow_leaving(uow: UnitOfWork, change: MembershipChanged) -> None:
    """At another hub, the same names are other computers."""
    for row in () if change.joined else every(uow):
        end(uow, SYSTEM, row.machine)


def actor_of(row: RelayGrant) -> Actor:
    """No token stands for it, so nothing that comes over HTTP can be this actor."""
    capabilities = frozenset(map(Capability, row.capabilities))
    credential = Credential(f"the relay, from {row.machine}")
    return Actor("machine", row.machine, row.machine, capabilities, credential=credential)
