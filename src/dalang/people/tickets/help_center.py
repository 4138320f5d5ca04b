"""What a stranger can do: send a ticket, and follow it by its secret link."""

import asyncio
import hashlib
from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from dalang.base.projects.api import Project
from dalang.core.app import App
from dalang.core.credentials import new_secret, secret_hash
from dalang.core.errors import NotFound, TooLarge, TooManyRequests
from dalang.core.events import Event
from dalang.core.throttle import Throttle
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.tickets import attachments
from dalang.people.tickets.desks import desks_where, help_center_url
from dalang.people.tickets.events import TicketChanged
from dalang.people.tickets.intake import file_ticket
from dalang.people.tickets.models import Attachment, Desk, Ticket, TicketState
from dalang.people.tickets.schemas import (
    HelpCenter,
    NewTicket,
    SenderState,
    StatusRequest,
    TicketReceipt,
    TicketStatus,
)
from dalang.people.tickets.settings import TicketSettings
from dalang.work.landing.api import LandingChanged
from dalang.work.scheduler.api import AUTOPILOT
from dalang.work.tasks.api import SETTLED, Task, TaskEvent, WorkOutcome

LOOKS_PER_MINUTE = 60
_WAIT_SECONDS = 25
_MOST_WAITING = 200


class _Door:
    def __init__(self, app: App) -> None:
        self.tries = Throttle(app.clock, timedelta(hours=1))
        self.looks = Throttle(app.clock, timedelta(minutes=1))
        self.waiting = asyncio.Semaphore(_MOST_WAITING)


def _open_desk(uow: UnitOfWork, project_id: str) -> Desk:
    """By its exact id. A project that keeps it off looks like one that does not exist."""
    if desk := uow.session.scalar(desks_where(Desk.project_id == project_id, Desk.help_center)):
        return desk
    raise NotFound("There is no help center at this address.", code="help_center_not_found")


def describe(uow: UnitOfWork, project_id: str) -> HelpCenter:
    desk = _open_desk(uow, project_id)
    return HelpCenter(
        name=desk.project.name,
        welcome=desk.welcome,
        most_files=attachments.MOST_FILES,
        most_bytes=attachments.MOST_BYTES,
        extensions=sorted(attachments.FORMAT_OF),
    )


async def admit(app: App, project_id: str, address: str) -> None:
    """Every refusal that needs none of the request's body."""
    most = app.settings.of(TicketSettings).tries_per_hour
    if not app.resource(_Door).tries.admits(address, most):
        raise TooManyRequests(f"The limit is {most} tries an hour. Please try again later.")
    await app.db.read(_with_room, project_id)


def _with_room(uow: UnitOfWork, project_id: str, size: int = 0) -> Desk:
    desk, settings = _open_desk(uow, project_id), uow.settings.of(TicketSettings)
    recent = uow.count(
        Ticket,
        Ticket.created_at > uow.now - timedelta(days=1),
        Ticket.project_id == project_id,
        Ticket.issue.is_(None),
    )
    if recent >= settings.per_day:
        raise TooManyRequests(
            f"This help center takes {settings.per_day:,} tickets a day, and has had them. Please "
            "try again tomorrow."
        )
    stored = sa.select(sa.func.coalesce(sa.func.sum(Attachment.size), 0))
    if size and uow.session.execute(stored).scalar_one() + size > settings.stored_mib * 2**20:
        raise TooLarge("There is no room for more files. Please send the ticket without them.")
    return desk


async def submit(
    app: App, project_id: str, new: NewTicket, uploads: list[attachments.Upload]
) -> TicketReceipt:
    secret, files = (
        new_secret("dlh_"),
        await asyncio.to_thread(attachments.store, app.home, uploads),
    )
    paths = [each.path(app.home) for each in files]

    def record(uow: UnitOfWork) -> int:
        desk = _with_room(uow, project_id, sum(each.size for each in files))
        ticket = Ticket(**new.model_dump(), secret_hash=secret_hash(secret), attachments=files)
        file_ticket(uow, desk, ticket)
        return ticket.number

    try:
        number = await app.db.write(record)
    except Exception:
        attachments.discard(paths)
        raise
    # In the fragment, the secret reaches no proxy's log.
    url = f"{help_center_url(app, project_id)}#{secret}"
    return TicketReceipt(number=number, secret=secret, status_url=url)


async def follow(app: App, asked: StatusRequest, address: str) -> TicketStatus:
    door = app.resource(_Door)
    if not door.looks.admits(address, LOOKS_PER_MINUTE):
        raise TooManyRequests(f"The limit is {LOOKS_PER_MINUTE} looks a minute. Wait a moment.")
    project_id, status = await app.db.read(_status, asked.secret)
    if status.version != asked.seen or door.waiting.locked():
        return status

    async def changed() -> TicketStatus | None:
        _, latest = await app.db.read(_status, asked.secret)
        return None if latest.version == asked.seen else latest

    def may_matter(event: Event) -> bool:
        is_news = isinstance(event, TicketChanged | TaskEvent | LandingChanged)
        return is_news and event.project_id == project_id

    with suppress(TimeoutError):
        async with door.waiting, asyncio.timeout(_WAIT_SECONDS):
            return await app.events.until(changed, may_matter)
    return status


def _status(uow: UnitOfWork, secret: str) -> tuple[str, TicketStatus]:
    ticket = uow.session.scalar(sa.select(Ticket).filter_by(secret_hash=secret_hash(secret)))
    if ticket is None:
        raise NotFound(
            "This link leads to no ticket. Check that you copied all of it.",
            code="ticket_not_found",
        )
    project = uow.session.get_one(Project, _open_desk(uow, ticket.project_id).project_id)
    state = _sender_state(uow, uow.session.get_one(Ticket, ticket.original_id or ticket.id))
    return project.id, TicketStatus(
        project=project.name,
        number=ticket.number,
        title=ticket.title,
        body=ticket.body,
        files=[each.name for each in ticket.attachments],
        created_at=ticket.created_at,
        state=state,
        is_duplicate=ticket.original_id is not None,
        reply=ticket.reply,
        version=hashlib.sha256(f"{state} {ticket.state} {ticket.reply}".encode()).hexdigest()[:16],
    )


def _sender_state(uow: UnitOfWork, ticket: Ticket) -> SenderState:
    if ticket.state is TicketState.REJECTED:
        return "declined"
    if ticket.state is TicketState.CLOSED:
        return "resolved"
    if (task := uow.session.get(Task, ticket.task_id) if ticket.task_id else None) is None:
        return "received"
    if task.outcome is WorkOutcome.LANDED and (task.deciding_landing or {}).get("aside"):
        return "in_progress"
    if task.outcome in SETTLED:
        return "fixed" if task.outcome is WorkOutcome.LANDED else "resolved"
    if task.deleted_at or task.outcome in (WorkOutcome.CANCELLED, WorkOutcome.REVERTED):
        return "received"
    if task.outcome is WorkOutcome.NOT_STARTED:
        is_unread = ticket.decided_by == str(AUTOPILOT) and not task.approved
        return "received" if is_unread else "accepted"
    return "in_progress"
