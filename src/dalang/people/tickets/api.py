"""What other features may use of this one."""

from dalang.people.tickets import intake, triage
from dalang.people.tickets.attachments import discard
from dalang.people.tickets.desks import desk_of
from dalang.people.tickets.issue_comments import report_if_fixed
from dalang.people.tickets.models import Ticket, TicketKind, TicketState
from dalang.people.tickets.views import duplicates_of
