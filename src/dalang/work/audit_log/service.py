from datetime import timedelta

import sqlalchemy as sa

from dalang.base.projects.api import get_project
from dalang.core.events import EventRow
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.work.audit_log.schemas import AuditEntry, AuditFilter
from dalang.work.tasks.api import get_task

MOST_COUNTED = 10_000
#: A page sends these as someone merely looks around.
_NOISE = ("grid.saved", "notification.read", "review.seen")


def list_entries(uow: UnitOfWork, wanted: AuditFilter) -> Page[AuditEntry]:
    query = sa.select(EventRow.id).where(EventRow.via.is_not(None), EventRow.type.not_in(_NOISE))
    if wanted.who:
        whose = sa.func.casefold(EventRow.actor + " " + sa.func.coalesce(EventRow.via, ""))
        query = query.where(sa.func.instr(whose, wanted.who.strip().casefold()) > 0)
    if wanted.type:
        start = wanted.type.strip().lower().rstrip(".*") + "."
        query = query.where((EventRow.type + ".").startswith(start, autoescape=True))
    if wanted.project:
        query = query.where(EventRow.project_id == get_project(uow, wanted.project).id)
    if wanted.task:
        query = query.where(EventRow.task_id == get_task(uow, wanted.task, even_deleted=True).id)
    if wanted.days:
        query = query.where(EventRow.time >= uow.now - timedelta(days=wanted.days))
    paging = Paging(wanted.limit, wanted.offset)
    ids = uow.page(query.order_by(EventRow.id.desc()), paging, MOST_COUNTED)
    rows = sa.select(EventRow).where(EventRow.id.in_(ids.items)).order_by(EventRow.id.desc())
    return Page([AuditEntry.model_validate(row) for row in uow.session.scalars(rows)], ids.total)
