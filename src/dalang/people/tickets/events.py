"""None of these holds text from outside."""

from dalang.core.events import Event
from dalang.people.tickets.models import TicketState


class TicketChanged(Event):
    type = "ticket.changed"
    ticket_id: str
    number: int
    state: TicketState


class TicketFiled(TicketChanged):
    type = "ticket.filed"


class TicketDeleted(TicketChanged):
    type = "ticket.deleted"


class ReportDue(Event):
    type = "ticket.report_due"
    ticket_id: str


class DeskChanged(Event):
    type = "ticket.desk_changed"
    fields: list[str]
