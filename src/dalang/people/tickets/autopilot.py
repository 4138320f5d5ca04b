"""Autopilot's second source of work: new tickets become tasks, which wait for approval."""

import sqlalchemy as sa

from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.tickets.desks import desks_where
from dalang.people.tickets.events import DeskChanged, TicketChanged
from dalang.people.tickets.models import Desk, Ticket, TicketState
from dalang.people.tickets.schemas import TicketAcceptance
from dalang.people.tickets.triage import make_task
from dalang.work.scheduler.api import (
    AUTOPILOT,
    IN_BACKLOG,
    Autopilot,
    AutopilotChanged,
    AutopilotSettings,
)
from dalang.work.tasks.api import Task

#: So that a flood of tickets does not bury a project's backlog.
MOST_UNAPPROVED = 10


def _drawing(uow: UnitOfWork) -> list[str]:
    if not uow.settings.of(AutopilotSettings).enabled:
        return []
    piloted = Desk.project_id.in_(sa.select(Autopilot.project_id).where(Autopilot.enabled))
    return [desk.project_id for desk in uow.session.scalars(desks_where(Desk.autopilot, piloted))]


def _next_tickets(uow: UnitOfWork, project_id: str) -> list[Ticket]:
    """The oldest that nobody has ever decided on, as far as there is room."""
    if project_id not in _drawing(uow):
        return []
    own = sa.select(Ticket).where(Ticket.project_id == project_id)
    waiting = own.join(Task).where(IN_BACKLOG, ~Task.approved).with_only_columns(sa.func.count())
    room = MOST_UNAPPROVED - uow.session.execute(waiting).scalar_one()
    untouched = own.where(Ticket.state == TicketState.NEW, Ticket.decided_by.is_(None))
    return list(uow.session.scalars(untouched.order_by(Ticket.number).limit(max(room, 0))))


async def _draw(app: App, project_id: str) -> None:
    def accept(uow: UnitOfWork) -> None:
        for ticket in _next_tickets(uow, project_id):
            make_task(uow, AUTOPILOT, ticket, TicketAcceptance())

    if await app.db.read(_next_tickets, project_id):
        await app.db.write(accept)


RECONCILER = Reconciler(
    "drawing on triage",
    _drawing,
    _draw,
    [
        wake_on(kind, lambda event: event.project_id)
        for kind in (TicketChanged, DeskChanged, AutopilotChanged)
    ],
)
