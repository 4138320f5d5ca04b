"""The agent's own account of each day."""

from datetime import timedelta

import sqlalchemy as sa

from dalang.assistant.callers import MachineCaller
from dalang.assistant.daily import today
from dalang.assistant.jobseeker.models import DailyReport
from dalang.assistant.jobseeker.schemas import NewReport, ReportOut
from dalang.assistant.realtime import announce, event
from dalang.assistant.turns import running_id
from dalang.core.errors import TooManyRequests
from dalang.core.unit_of_work import Page, Paging, UnitOfWork

MOST_A_DAY = 1000


def add(uow: UnitOfWork, caller: MachineCaller, new: NewReport) -> None:
    user_id = caller.user(uow, new.user_id)
    recent = uow.count(
        DailyReport,
        DailyReport.user_id == user_id,
        DailyReport.created_at > uow.now - timedelta(days=1),
    )
    if recent >= MOST_A_DAY:
        raise TooManyRequests(f"The limit is {MOST_A_DAY:,} reports a day.", code="rate_limited")
    day = new.date or today(uow)
    content = new.model_dump(mode="json", exclude={"user_id"}) | {"date": day.isoformat()}
    uow.add(DailyReport(user_id=user_id, day=day, content=content, created_at=uow.now))
    announce(uow, user_id, event("daily_report", running_id(uow, user_id), **content))


def list_of(uow: UnitOfWork, user_id: str, paging: Paging) -> Page[ReportOut]:
    query = sa.select(DailyReport).filter_by(user_id=user_id)
    page = uow.page(query.order_by(DailyReport.day.desc(), DailyReport.number.desc()), paging)
    return page.map(
        lambda row: ReportOut(**row.content, user_id=user_id, created_at=row.created_at)
    )
