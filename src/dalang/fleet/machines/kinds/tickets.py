"""A ticket's files and its sender's link stay with the machine that it was sent to."""

from typing import Annotated

import sqlalchemy as sa
from pydantic import AwareDatetime, Field

from dalang.core.sync import SYNC, Shared, SyncedKind
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.tickets.api import (
    Ticket,
    TicketKind,
    TicketState,
    desk_of,
    discard,
    duplicates_of,
    intake,
    report_if_fixed,
    triage,
)
from dalang.work.tasks.api import Prose

Number = Annotated[int, Field(ge=1, le=10**9)]


class SharedTicket(Shared):
    project_id: str
    number: Number
    state: TicketState
    kind: TicketKind
    created_at: AwareDatetime
    repository: Annotated[str, Field(pattern=r"^[\w.-]{1,100}/[\w.-]{1,100}$")] | None
    issue: Number | None
    url: Annotated[str, Field(pattern=r"^https?://\S{1,1000}$")] | None
    task_id: str | None
    original_id: str | None
    decided_by: Prose | None
    reply: Prose
    sender: Prose
    title: Prose
    body: Prose


def _read(uow: UnitOfWork, key: str) -> SharedTicket | None:
    if (ticket := uow.session.get(Ticket, key)) is None:
        return None
    fields = {name: getattr(ticket, name) for name in SharedTicket.model_fields}
    return SharedTicket.model_construct(**fields)


def _write(uow: UnitOfWork, key: str, shared: SharedTicket) -> None:
    if (ticket := uow.session.get(Ticket, key)) is None:
        same = (Ticket.project_id == shared.project_id, Ticket.number == shared.number)
        is_taken = uow.session.scalar(sa.select(sa.exists().where(*same)))
        number = intake.highest_number(uow, shared.project_id) + 1 if is_taken else shared.number
        ticket = Ticket(id=key, number=number)
    for name in SharedTicket.model_fields.keys() - {"number"}:
        setattr(ticket, name, getattr(shared, name))
    intake.index(ticket)
    intake.announce(uow, uow.add(ticket), SYNC)


def _delete(uow: UnitOfWork, key: str) -> None:
    discard(triage.remove(uow, SYNC, key)[1])


def report_fixes(uow: UnitOfWork, project_id: str, task_id: str | None) -> None:
    """The machine with the desk tells GitHub, whichever machine landed or reverted the fix."""
    read_here = desk_of(uow, project_id).repository
    query = sa.select(Ticket).filter_by(task_id=task_id)
    for ticket in uow.session.scalars(query).all() if read_here else ():
        for each in (ticket, *duplicates_of(uow, ticket)):
            if each.repository == read_here:
                report_if_fixed(uow, each)


TICKETS = SyncedKind(
    "ticket",
    SharedTicket,
    lambda uow: uow.session.scalars(sa.select(Ticket.id)),
    lambda event: event.data.get("ticket_id"),
    _read,
    _write,
    _delete,
    references={"project_id": "project", "task_id": "task", "original_id": "ticket"},
    parent="project_id",
)
