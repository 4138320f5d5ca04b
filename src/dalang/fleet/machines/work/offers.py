"""Whose tasks run here. A machine vouches for a text, and each other decides whether that counts.

An offer's subject holds its machine's name, which only that machine's credential can write.
"""

from contextlib import suppress

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dalang.core.actors import Actor
from dalang.core.events import Event
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines.events import OffersChanged
from dalang.fleet.machines.models import AcceptedOffer, Membership, Offer, membership
from dalang.fleet.machines.wire import Entry
from dalang.fleet.machines.work.digests import digest
from dalang.fleet.machines.work.holders import why_it_stays
from dalang.work.tasks.api import ApprovalChanged, Stage, Task


class Said(BaseModel):
    model_config = ConfigDict(defer_build=True, from_attributes=True)

    digest: str | None = Field(max_length=100)
    lands: bool = False


def take_in(uow: UnitOfWork, entry: Entry) -> None:
    member = membership(uow)
    with suppress(ValidationError, ValueError):
        _, machine, task_id = entry.key.split(".")
        said = Said.model_validate_json(entry.value)
        if member and machine != member.name:
            uow.session.merge(Offer(task_id=task_id, machine=machine, **said.model_dump()))
            if member.works_for(machine) and (task := uow.session.get(Task, task_id)):
                _review(uow, member, task)


def on_task_event(uow: UnitOfWork, event: Event) -> None:
    member = membership(uow)
    if member and event.project_id in member.shares and event.task_id:
        _review(uow, member, uow.session.get_one(Task, event.task_id))


def review_all(uow: UnitOfWork, _event: Event) -> None:
    if (member := membership(uow)) is None:
        return
    mine = sa.select(Offer.task_id).where(Offer.machine == member.name, Offer.digest.is_not(None))
    affected = sa.or_(
        Task.project_id.in_(member.shares),
        Task.id.in_(mine),
        Task.id.in_(sa.select(AcceptedOffer.task_id)),
    )
    is_open = (Task.landing_state != "landed", Task.stage != Stage.CANCELLED)
    for task in uow.session.scalars(sa.select(Task).where(affected, *is_open)).all():
        _review(uow, member, task)


def review_arrived(uow: UnitOfWork, event: Event) -> None:
    """For many tasks at once, some of whose offers may have come before them."""
    if (member := membership(uow)) and member.shares and member.work_for:
        offered = sa.select(Offer.task_id).where(Offer.digest.is_not(None))
        waiting = (~Task.approved, Task.id.in_(offered), Task.project_id.in_(member.shares))
        for task in uow.session.scalars(sa.select(Task).where(*waiting)).all():
            _review(uow, member, task)


def _review(uow: UnitOfWork, member: Membership, task: Task) -> None:
    is_shared = task.project_id in member.shares and not why_it_stays(task) and not task.deleted_at
    text = digest(task) if is_shared else None
    others = sa.select(Offer).where(Offer.task_id == task.id, Offer.machine != member.name)
    offers = uow.session.scalars(others.where(Offer.digest == text)) if text else ()
    trusted = next((offer for offer in offers if member.works_for(offer.machine)), None)
    accepted = uow.session.get(AcceptedOffer, task.id)
    if accepted and not task.approved:
        # Withdrawn here by a person, which stands for this text; or by an edit, which ends it.
        if accepted.digest == text:
            return
        uow.session.delete(accepted)
        uow.session.flush()
        accepted = None
    if trusted and not task.approved:
        uow.add(AcceptedOffer(task_id=task.id, digest=text))
        task.land_when_done = trusted.lands and not task.started_at
        _approve(uow, task, True, trusted.machine)
    elif accepted and not trusted and task.run is None:
        uow.session.delete(accepted)
        uow.session.flush()
        task.land_when_done = False
        _approve(uow, task, False, member.name)
    elif accepted and trusted and not task.started_at:
        task.land_when_done = trusted.lands
    else:
        # Trust is not passed on. And elsewhere it would be tested without its own command.
        vouches = task.approved and not accepted and not task.verify
        _offer(uow, member, task, text if vouches else None)


def _approve(uow: UnitOfWork, task: Task, approved: bool, machine: str) -> None:
    task.approved, task.approvers, task.updated_at = approved, None, uow.now
    by = Actor("system", "machine", f"machine {machine}")
    uow.record(ApprovalChanged(approved=approved, **task.subjects()), by)


def _offer(uow: UnitOfWork, member: Membership, task: Task, text: str | None) -> None:
    own = uow.session.get(Offer, (task.id, member.name))
    lands = own.lands if own and task.started_at else task.land_when_done
    if (own.digest, own.lands) != (text, lands) if own else text:
        own = own or Offer(task_id=task.id, machine=member.name)
        own.digest, own.lands, own.unsent = text, lands, True
        uow.add(own)
        if not any(isinstance(event, OffersChanged) for event, _ in uow.recorded):
            uow.record(OffersChanged())
