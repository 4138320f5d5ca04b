"""Leases on shared environments: first come, first served, and gone without a heartbeat."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, Forbidden, TooManyRequests
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import roster
from dalang.crew.events import ClaimChanged
from dalang.crew.mail import service as mail
from dalang.crew.models import OVERVIEW, PERSON, Claim, Specialist
from dalang.crew.roster import Member
from dalang.crew.schemas import ClaimOut, NewClaim

MOST_PER_HOLDER = 50


def claim(uow: UnitOfWork, actor: Actor, project: str | None, new: NewClaim) -> ClaimOut:
    """Takes it, or a place in its line. Asking again keeps the place, and renews a lease."""
    member = _caller(uow, actor, project)
    roster.found_crew(uow, member)
    line = _line(uow, member.crew_id, new.name)
    if (own := _own(line, member)) is None:
        held = uow.count(Claim, Claim.crew_id == member.crew_id, Claim.holder == member.address)
        if held >= MOST_PER_HOLDER:
            raise TooManyRequests(f"You have {MOST_PER_HOLDER} claims. Release one first.")
        place = line[-1].place + 1 if line else 1
        own = Claim(crew_id=member.crew_id, name=new.name, holder=member.address, place=place)
        own.created_at, own.purpose = uow.now, ""
        line.append(own)
    own.seconds, own.purpose = new.seconds, new.purpose or own.purpose
    uow.add(own)
    if own is line[0]:
        _renew(uow, own)
    _announce(uow, own, actor)
    return _view(new.name, line, member)


def heartbeat(uow: UnitOfWork, actor: Actor, project: str | None, name: str) -> ClaimOut:
    member = _caller(uow, actor, project)
    line = _line(uow, member.crew_id, name)
    if not line or line[0].holder != member.address:
        holder = f"{line[0].holder} does" if line else "nobody does"
        raise Conflict(
            f"You do not hold {name}: {holder}. Stop using it until `claim` grants it.",
            code="claim_not_held",
        )
    _renew(uow, line[0])
    _announce(uow, line[0], actor)
    return _view(name, line, member)


def release(uow: UnitOfWork, actor: Actor, project: str | None, name: str, force: bool) -> ClaimOut:
    """Gives up the lease, or the place in line. `force` takes the lease from its holder."""
    member = _caller(uow, actor, project)
    if force and member.address not in (PERSON, OVERVIEW):
        raise Forbidden(f"Only a person or {OVERVIEW} can take a lease from its holder.")
    line = _line(uow, member.crew_id, name)
    if leaving := line[0] if force and line else _own(line, member):
        why = None if leaving.holder == member.address else f"{member.address} took it back."
        _drop(uow, leaving, why)
    return _view(name, _line(uow, member.crew_id, name), member)


def release_all(uow: UnitOfWork, specialist: Specialist) -> None:
    own = sa.select(Claim).filter_by(crew_id=specialist.crew_id, holder=specialist.prefix)
    for each in uow.session.scalars(own).all():
        _drop(uow, each, None)


def list_claims(uow: UnitOfWork, actor: Actor, project: str | None = None) -> list[ClaimOut]:
    member = roster.identify(uow, actor, project, Capability.CREW_READ)
    names = sa.select(Claim.name).filter_by(crew_id=member.crew_id).distinct().order_by(Claim.name)
    return [
        _view(name, _line(uow, member.crew_id, name), member) for name in uow.session.scalars(names)
    ]


def _caller(uow: UnitOfWork, actor: Actor, project: str | None) -> Member:
    member = roster.identify(uow, actor, project, Capability.CREW_WRITE)
    expire(uow)  # the reconciler may be a moment late, and a lease must not outlast its time
    return member


def _line(uow: UnitOfWork, crew_id: str, name: str) -> list[Claim]:
    query = sa.select(Claim).filter_by(crew_id=crew_id, name=name).order_by(Claim.place)
    return list(uow.session.scalars(query))


def _own(line: list[Claim], member: Member) -> Claim | None:
    return next((each for each in line if each.holder == member.address), None)


def _renew(uow: UnitOfWork, held: Claim) -> None:
    held.expires_at = uow.now + timedelta(seconds=held.seconds)


def _drop(uow: UnitOfWork, leaving: Claim, why: str | None) -> None:
    crew_id, name = leaving.crew_id, leaving.name
    uow.session.delete(leaving)
    _announce(uow, leaving)
    if why:
        body = f"{why} Stop using it, and claim it again if you still need it."
        mail.tell(uow, crew_id, leaving.holder, f"You no longer hold {name}", body, wakes=False)
    for first in _line(uow, crew_id, name)[:1] if leaving.expires_at else ():
        _renew(uow, first)
        body = (
            f"Send a heartbeat at least every {first.seconds} s, and release it when you are done."
        )
        mail.tell(uow, crew_id, first.holder, f"You now hold {name}", body)


def expire(uow: UnitOfWork) -> None:
    for late in uow.session.scalars(sa.select(Claim).where(Claim.expires_at <= uow.now)).all():
        _drop(uow, late, f"There was no heartbeat for {late.seconds} s.")


def _announce(uow: UnitOfWork, changed: Claim, by: Actor = roster.CREW) -> None:
    uow.record(ClaimChanged(crew_id=changed.crew_id, name=changed.name), by)


def _view(name: str, line: list[Claim], member: Member) -> ClaimOut:
    first = line[0] if line else None
    return ClaimOut(
        name=name,
        holder=first.holder if first else None,
        purpose=first.purpose if first else "",
        expires_at=first.expires_at if first else None,
        waiting=[each.holder for each in line[1:]],
        granted=first is not None and first.holder == member.address,
    )


def _soonest(uow: UnitOfWork) -> datetime | None:
    leases = sa.select(Claim.expires_at).where(Claim.expires_at.is_not(None))
    return uow.session.scalar(leases.order_by(Claim.expires_at).limit(1))


async def _expire_in_time(app: App, _key: str) -> float | None:
    if (soonest := await app.db.read(_soonest)) is None:
        return None
    if (left := (soonest - app.clock()).total_seconds()) <= 0:
        await app.db.write(expire)
    return max(left, 0)


RECONCILER = Reconciler(
    "claims",
    lambda uow: ["all"] if _soonest(uow) else [],
    _expire_in_time,
    [wake_on(ClaimChanged, lambda event: "all")],
)
