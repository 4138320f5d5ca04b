"""Finding and showing tickets, for the team."""

import re
from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.orm import defer

from dalang.base.projects.api import Project, get_project
from dalang.core.errors import NotFound
from dalang.core.tables import find
from dalang.core.text_search import folded, has_words
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.people.tickets.models import Ticket, TicketState
from dalang.people.tickets.schemas import TicketDetail, TicketFile, TicketFilter, TicketOut
from dalang.work.tasks.api import progress_of

_PRESENT = Ticket.project_id.in_(sa.select(Project.id).where(Project.removed_at.is_(None)))
_NEWEST_FIRST = (Ticket.created_at.desc(), Ticket.number.desc())
_COMPARED, _MOST_SIMILAR, _SHARED_ENOUGH = 1000, 5, 0.4
_MOST_DUPLICATES = 200


def get_ticket(uow: UnitOfWork, typed: str) -> Ticket:
    """By its name, such as shop-12, or its id."""
    if not (named := re.fullmatch(r"(.+)-([0-9]{1,9})", typed.strip().lower())):
        return find(uow.session, Ticket, typed, _PRESENT)
    query = sa.select(Ticket).filter_by(project_id=named[1], number=int(named[2])).where(_PRESENT)
    if ticket := uow.session.scalar(query):
        return ticket
    raise NotFound(f"There is no ticket {typed[:100]!r}.", code="ticket_not_found")


def ticket_of_task(uow: UnitOfWork, task_id: str) -> Ticket | None:
    return uow.session.scalar(sa.select(Ticket).filter_by(task_id=task_id))


def duplicates_of(uow: UnitOfWork, ticket: Ticket) -> Sequence[Ticket]:
    query = sa.select(Ticket).filter_by(original_id=ticket.id).order_by(Ticket.number)
    return uow.session.scalars(query).all()


def list_tickets(uow: UnitOfWork, wanted: TicketFilter) -> Page[TicketOut]:
    query = sa.select(Ticket).where(_PRESENT, *has_words(Ticket.searchable, wanted.q))
    if wanted.project:
        query = query.filter_by(project_id=get_project(uow, wanted.project).id)
    if wanted.state:
        query = query.filter_by(state=wanted.state)
    query = query.options(defer(Ticket.body), defer(Ticket.searchable)).order_by(*_NEWEST_FIRST)
    page = uow.page(query, Paging(wanted.limit, wanted.offset))
    return Page(_briefly(uow, page.items), page.total)


def show_ticket(uow: UnitOfWork, ticket_id: str) -> TicketDetail:
    return detail(uow, get_ticket(uow, ticket_id))


def detail(uow: UnitOfWork, ticket: Ticket) -> TicketDetail:
    return TicketDetail(
        **dict(_briefly(uow, [ticket])[0]),
        body=ticket.body,
        version=ticket.version,
        reply=ticket.reply,
        decided_by=ticket.decided_by,
        attachments=[TicketFile.model_validate(each) for each in ticket.attachments],
        duplicates=_briefly(uow, duplicates_of(uow, ticket)[:_MOST_DUPLICATES]),
        similar=_briefly(uow, _similar(uow, ticket) if ticket.state is TicketState.NEW else []),
    )


def _briefly(uow: UnitOfWork, tickets: Sequence[Ticket]) -> list[TicketOut]:
    tasks = progress_of(uow, [ticket.task_id for ticket in tickets])
    stored = [name for name in TicketOut.model_fields if name != "task"]
    return [
        TicketOut(**{name: getattr(each, name) for name in stored}, task=tasks.get(each.task_id))
        for each in tickets
    ]


def _similar(uow: UnitOfWork, ticket: Ticket) -> list[Ticket]:
    """By the share of their titles' words that they have in common."""

    def words(title: str) -> set[str]:
        return set(re.findall(r"\w{3,}", folded(title)))

    others = sa.select(Ticket.id, Ticket.title).where(
        Ticket.project_id == ticket.project_id, Ticket.id != ticket.id, Ticket.original_id.is_(None)
    )
    own, shares = words(ticket.title), dict[str, float]()
    for other_id, title in uow.session.execute(
        others.order_by(Ticket.number.desc()).limit(_COMPARED)
    ):
        theirs = words(title)
        if (share := len(own & theirs) / (len(own | theirs) or 1)) >= _SHARED_ENOUGH:
            shares[other_id] = share
    closest = sorted(shares, key=shares.__getitem__, reverse=True)[:_MOST_SIMILAR]
    return [uow.session.get_one(Ticket, other_id) for other_id in closest]
