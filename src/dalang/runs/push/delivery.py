"""Each subscription follows the event log by its own cursor, so a slow one holds up no other."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus

import sqlalchemy as sa

from dalang.base.accounts.api import holder_now
from dalang.base.notifications.api import Level, Notification, NotificationRaised, notify
from dalang.core.app import App
from dalang.core.errors import Unavailable
from dalang.core.events import EventRow
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.server_settings import ServerSettings
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.push import sender
from dalang.runs.push.events import SubscriptionChanged
from dalang.runs.push.models import Subscription
from dalang.runs.push.schemas import Notice
from dalang.runs.questions.api import Question, QuestionOpened, QuestionState
from dalang.runs.runs.api import Run

# A push message holds 4 KB, and a character can take six bytes of JSON.
_LONGEST_TITLE, _LONGEST_BODY = 120, 400


@dataclass(frozen=True)
class _Due:
    to: Subscription
    event_id: int
    notice: Notice | None


async def _deliver(app: App, subscription_id: str) -> None:
    while due := await app.db.read(_next_due, subscription_id):
        if due.notice:
            contact = sender.contact(app.settings.of(ServerSettings).public_url)
            status = await asyncio.to_thread(sender.post, app.home, contact, due.to, due.notice)
            if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
                await app.db.write(_drop, subscription_id)
                return
            if status == HTTPStatus.TOO_MANY_REQUESTS or status >= 500:
                raise Unavailable(f"The push service answered {status}.")
            if (refusal := status if status >= 300 else None) != due.to.refusal:
                await app.db.write(_note_refusal, subscription_id, refusal, due.event_id)
        await app.db.write(_advance, subscription_id, due.event_id)


def _next_due(uow: UnitOfWork, subscription_id: str) -> _Due | None:
    if subscription_id not in _signed_in(uow):
        return None
    to = uow.session.get_one(Subscription, subscription_id)
    wanted = EventRow.type.in_((QuestionOpened.type, NotificationRaised.type))
    query = sa.select(EventRow).where(EventRow.id > to.cursor, wanted).order_by(EventRow.id)
    event = uow.session.scalar(query.limit(1))
    return _Due(to, event.id, _notice(uow, event)) if event else None


def _notice(uow: UnitOfWork, event: EventRow) -> Notice | None:
    """Nothing for what is old, or has been dealt with meanwhile."""
    if event.time < uow.now - timedelta(seconds=sender.KEPT_SECONDS):
        return None
    if event.type == QuestionOpened.type:
        question = uow.session.get(Question, event.data["question_id"])
        if question is None or question.state is not QuestionState.OPEN:
            return None
        title, body = uow.session.get_one(Run, question.run_id).title, event.data["text"]
    else:
        told = uow.session.get(Notification, event.data["notification_id"])
        if told is None or told.level is not Level.ERROR or told.read_at:
            return None
        title, body = told.title, told.body
    return Notice(
        title=_shorten(title, _LONGEST_TITLE),
        body=_shorten(body, _LONGEST_BODY),
        url=_page_of(event),
        tag=f"event-{event.id}",
    )


def _shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _page_of(event: EventRow) -> str:
    """The page of a task or run opens on its question."""
    if event.task_id:
        return f"/tasks/{event.task_id}"
    return f"/runs/{event.run_id}" if event.run_id else "/notifications"


def _advance(uow: UnitOfWork, subscription_id: str, event_id: int) -> None:
    if subscription := uow.session.get(Subscription, subscription_id):
        subscription.cursor = event_id


def why_refused(status: int) -> str:
    return (
        f"The browser's push service refused the last message (HTTP {status}). Set "
        "server.public_url to the https address at which you open Dalang, then switch push "
        "notifications off and on again on that device."
    )


def _note_refusal(uow: UnitOfWork, subscription_id: str, status: int | None, event_id: int) -> None:
    if subscription := uow.session.get(Subscription, subscription_id):
        subscription.refusal = status
        uow.record(SubscriptionChanged())
        if status:  # a warning, since an error would be pushed in its turn
            key, title = f"push:{subscription_id}:{event_id}", "A device gets no push notifications"
            notify(uow, key, Level.WARNING, title, why_refused(status))


def _drop(uow: UnitOfWork, subscription_id: str) -> None:
    uow.session.execute(sa.delete(Subscription).where(Subscription.id == subscription_id))
    uow.record(SubscriptionChanged())


def _signed_in(uow: UnitOfWork) -> list[str]:
    logins = uow.session.execute(sa.select(Subscription.id, Subscription.login_id))
    return [own for own, login in logins if (actor := holder_now(uow, login)) and actor.is_admin]


async def _wake_all(app: App, _key: str) -> None:
    for subscription_id in await app.db.read(_signed_in):
        app.reconcilers.wake(DELIVERY, subscription_id)


DELIVERY = Reconciler("push delivery", _signed_in, _deliver)
FAN_OUT = Reconciler(
    "push fan-out",
    lambda uow: (),
    _wake_all,
    [
        wake_on(QuestionOpened, lambda event: "all"),
        wake_on(NotificationRaised, lambda event: "all" if event.level is Level.ERROR else None),
    ],
)
