"""Putting a ticket into triage, wherever it came from."""

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.actors import SYSTEM, Actor
from dalang.core.text_search import folded
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.tickets.events import TicketChanged, TicketFiled
from dalang.people.tickets.models import Desk, Ticket


def file_ticket(uow: UnitOfWork, desk: Desk, ticket: Ticket) -> None:
    desk.last_number = max(desk.last_number, highest_number(uow, desk.project_id)) + 1
    ticket.project_id, ticket.number, ticket.created_at = desk.project_id, desk.last_number, uow.now
    index(ticket)
    filed = announce(uow, uow.add(ticket), kind=TicketFiled)
    # One an hour, so that a flood of tickets is not a flood on the phone too.
    key = f"tickets:{desk.project_id}:{uow.now:%Y%m%d%H}"
    notify(uow, key, Level.INFO, f"New tickets wait in triage: {desk.project.name}", about=filed)


def highest_number(uow: UnitOfWork, project_id: str) -> int:
    """Of those that are here, which other machines may have filed."""
    highest = sa.select(sa.func.max(Ticket.number)).where(Ticket.project_id == project_id)
    return uow.session.scalar(highest) or 0


def index(ticket: Ticket) -> None:
    issue = f"#{ticket.issue}" if ticket.issue else ""
    ticket.searchable = folded(ticket.name, issue, ticket.title, ticket.sender, ticket.body)


def announce(
    uow: UnitOfWork, ticket: Ticket, by: Actor = SYSTEM, kind: type[TicketChanged] = TicketChanged
) -> TicketChanged:
    event = kind(
        ticket_id=ticket.id, number=ticket.number, state=ticket.state, project_id=ticket.project_id
    )
    uow.record(event, by)
    return event
