"""A ticket follows its task: back to Triage when the work is given up, and out if it goes on."""

from collections.abc import Iterable

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.events import Event
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.tickets.intake import announce
from dalang.people.tickets.issue_comments import report_if_fixed
from dalang.people.tickets.models import Ticket, TicketState
from dalang.people.tickets.views import duplicates_of
from dalang.work.landing.api import LandingChanged
from dalang.work.tasks.api import SETTLED, Task, WorkOutcome


def is_given_up(task: Task) -> bool:
    if task.outcome in (WorkOutcome.CANCELLED, WorkOutcome.REVERTED):
        return True
    return task.deleted_at is not None and task.outcome not in SETTLED


def on_task_changed(uow: UnitOfWork, event: Event) -> None:
    query = sa.select(Ticket, Task).join(Task).where(Ticket.task_id == event.task_id)
    _follow(uow, uow.session.execute(query).all())


def on_landing(uow: UnitOfWork, changed: LandingChanged) -> None:
    if changed.reverts:
        return  # the landing that it takes off changes too
    # By the landing, since a task's work may have landed as an attempt's or with a specialist's.
    query = sa.select(Ticket, Task).join(Task).where(Ticket.project_id == changed.project_id)
    carriers = (Task.landing["id"].as_string(), Task.earlier_landing["id"].as_string())
    rows = uow.session.execute(query.where(sa.literal(changed.landing_id).in_(carriers)))
    _follow(uow, found := rows.all())
    for ticket, _ in found:
        for each in (ticket, *duplicates_of(uow, ticket)):
            report_if_fixed(uow, each)


def _follow(uow: UnitOfWork, rows: Iterable[sa.Row[Ticket, Task]]) -> None:
    """It keeps its task and `decided_by`, so autopilot does not draw it again."""
    for ticket, task in rows:
        if ticket.state is TicketState.ACCEPTED and is_given_up(task):
            ticket.state = TicketState.NEW
            changed = announce(uow, ticket)
            if task.outcome is WorkOutcome.REVERTED:
                title = f"Back in triage, since its fix was reverted: {ticket.name}"
                key = f"ticket:{ticket.id}:{task.end_commit}"
                notify(uow, key, Level.INFO, title, about=changed)
        elif ticket.state in (TicketState.NEW, TicketState.CLOSED) and not is_given_up(task):
            ticket.state = TicketState.ACCEPTED
            announce(uow, ticket)
