"""The summary as a notification, at a set time, if anything ran unattended before it."""

from datetime import datetime

import sqlalchemy as sa

from dalang.automation.cron.api import CRON, CronJob
from dalang.automation.summary.service import summarise
from dalang.automation.summary.settings import SummarySettings
from dalang.base.notifications.api import Level, Notification, notify
from dalang.core.actors import SYSTEM
from dalang.core.app import App
from dalang.core.events import EventRow
from dalang.core.reconcile import Reconciler
from dalang.core.schedules import last_time, local_zone
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Launch, LaunchRequested
from dalang.work.scheduler.api import AUTOPILOT, Autopilot

_CALLS_NAMED = 5


def _due(uow: UnitOfWork) -> tuple[str, datetime] | None:
    """The key of a summary that is still to be sent, and the start of its period."""
    schedule = uow.settings.of(SummarySettings).at
    automated = sa.or_(sa.exists().select_from(Autopilot), sa.exists().select_from(CronJob))
    if not (schedule and uow.session.scalar(sa.select(automated))):
        return None
    end = last_time(schedule, local_zone(), uow.now)
    start, key = last_time(schedule, local_zone(), end), f"summary:{end.isoformat()}"
    launched = sa.select(Launch.run_id).where(Launch.requested_at.between(start, end))
    unattended = sa.exists().where(
        EventRow.run_id.in_(launched),
        EventRow.type == LaunchRequested.type,
        EventRow.actor.in_([str(AUTOPILOT), str(CRON)]),
    )
    is_sent = sa.exists().where(Notification.key == key)
    return (key, start) if uow.session.scalar(sa.select(~is_sent & unattended)) else None


def send(uow: UnitOfWork) -> None:
    if due := _due(uow):
        key, start = due
        summary = summarise(uow, SYSTEM, None, uow.now - start)
        calls = [*summary.needs_you, *summary.ready][:_CALLS_NAMED]
        body = "\n".join(f"{call.title}: {call.detail}" for call in calls)
        notify(uow, key, Level.WARNING if summary.needs_you else Level.INFO, summary.headline, body)


async def _send(app: App, _key: str) -> None:
    await app.db.write(send)


#: The safety pass finds it within a minute of its time.
RECONCILER = Reconciler("morning summary", lambda uow: ["all"] if _due(uow) else [], _send)
