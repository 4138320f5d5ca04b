"""Each webhook follows the event log by its own cursor, so a slow one holds up no other."""

from datetime import datetime, timedelta
from http import HTTPStatus

import sqlalchemy as sa

from dalang.base.accounts.api import UserChanged, why_stopped
from dalang.base.notifications.api import Level, notify
from dalang.connect.webhooks import catalog, signed_post
from dalang.connect.webhooks.events import DeliveriesTried, WebhookChanged
from dalang.connect.webhooks.models import Delivery, DeliveryState, Webhook
from dalang.connect.webhooks.signed_post import Result
from dalang.core.app import App
from dalang.core.events import Event, EventRow, LoggedEvent
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork

#: Seconds before each further try: nearly two days in all.
BACK_OFF = (1, 5, 30, 120, 600, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 24 * 3600)
#: Past this many, further events wait in the log.
MOST_PENDING = 10_000
KEPT = 2000
_COLLECTED, _SENT = 500, 25
_LONGEST_PAUSE = 300


def newest_first(webhook_id: str) -> sa.Select[Delivery]:
    return sa.select(Delivery).filter_by(webhook_id=webhook_id).order_by(Delivery.created_at.desc())


def _pending(webhook_id: str) -> sa.Select[Delivery]:
    return sa.select(Delivery).filter_by(webhook_id=webhook_id, state=DeliveryState.PENDING)


def count_pending(uow: UnitOfWork, webhook_id: str) -> int:
    is_pending = Delivery.state == DeliveryState.PENDING
    return uow.count(Delivery, Delivery.webhook_id == webhook_id, is_pending)


def _collect(uow: UnitOfWork, webhook_id: str) -> bool:
    """Turns events into deliveries as it moves the cursor. Returns whether there may be more."""
    webhook = uow.session.get(Webhook, webhook_id)
    if webhook is None or count_pending(uow, webhook_id) >= MOST_PENDING:
        return False
    query = sa.select(EventRow).where(EventRow.id > webhook.cursor).order_by(EventRow.id)
    events = list(map(LoggedEvent.model_validate, uow.session.scalars(query.limit(_COLLECTED))))
    wanted = set(catalog.matching(webhook.events))
    for event in events:
        webhook.cursor = event.id
        is_its_own = webhook.project_id in (None, event.project_id)
        if event.type in wanted and is_its_own and catalog.is_news(event):
            # The events of one transaction share its time, and still need an order.
            time = event.time + timedelta(microseconds=event.id - events[0].id)
            delivery = Delivery(webhook_id=webhook.id, type=event.type, created_at=time)
            delivery.body, delivery.next_at = catalog.envelope(event), event.time
            uow.session.add(delivery)
    return len(events) == _COLLECTED


def _due(uow: UnitOfWork, webhook_id: str) -> list[Delivery]:
    query = _pending(webhook_id).where(Delivery.next_at <= uow.now)
    return list(
        uow.session.scalars(query.order_by(Delivery.next_at, Delivery.created_at).limit(_SENT))
    )


def _soonest(uow: UnitOfWork, webhook_id: str) -> datetime | None:
    query = _pending(webhook_id).with_only_columns(Delivery.next_at).order_by(Delivery.next_at)
    return uow.session.scalar(query.limit(1))


def _failures(_app: App) -> dict[str, tuple[int, datetime]]:
    """Of each receiver: how many tries in a row have failed, and when the next may be."""
    return {}


def _sending(uow: UnitOfWork, webhook_id: str) -> Webhook | None:
    webhook = uow.session.get(Webhook, webhook_id)
    return webhook if webhook and webhook.enabled and not why_stopped(uow, webhook) else None


async def _deliver(app: App, webhook_id: str) -> float | None:
    if (webhook := await app.db.read(_sending, webhook_id)) is None:
        return None
    failures = app.resource(_failures)
    in_a_row, not_before = failures.get(webhook_id, (0, app.clock()))
    has_more = webhook.cursor < app.events.last_id and await app.db.write(_collect, webhook_id)
    results: dict[str, Result] = {}
    for delivery in await app.db.read(_due, webhook_id) if not_before <= app.clock() else ():
        results[delivery.id] = result = await signed_post.post(app, webhook, delivery)
        in_a_row = in_a_row + 1 if result.problem else 0
        if in_a_row:  # a receiver that is down must not be tried once for each event
            pause = min(0.01 * 2 ** min(in_a_row, 20), _LONGEST_PAUSE)
            not_before = app.clock() + timedelta(seconds=pause)
            break
    failures[webhook_id] = in_a_row, not_before
    if results:
        await app.db.write(record, webhook_id, results)
    if has_more:
        return 0
    soonest = await app.db.read(_soonest, webhook_id)
    return max((max(soonest, not_before) - app.clock()).total_seconds(), 0) if soonest else None


def record(uow: UnitOfWork, webhook_id: str, results: dict[str, Result]) -> None:
    if (webhook := uow.session.get(Webhook, webhook_id)) is None:
        return
    for delivery in uow.session.scalars(sa.select(Delivery).where(Delivery.id.in_(results))).all():
        _record_try(uow, webhook, delivery, results[delivery.id])
    old = newest_first(webhook_id).with_only_columns(Delivery.id).offset(KEPT)
    over = Delivery.state != DeliveryState.PENDING
    uow.session.execute(sa.delete(Delivery).where(Delivery.id.in_(old), over))
    uow.record(DeliveriesTried(webhook_id=webhook_id))


def _record_try(uow: UnitOfWork, webhook: Webhook, delivery: Delivery, result: Result) -> None:
    delivery.tried_at, delivery.status, delivery.problem = uow.now, result.status, result.problem
    delivery.attempts, delivery.next_at = delivery.attempts + 1, None
    if result.problem is None:
        delivery.state = DeliveryState.DELIVERED
    elif delivery.state is not DeliveryState.PENDING:
        return
    elif delivery.attempts <= len(BACK_OFF):
        delivery.next_at = uow.now + timedelta(seconds=BACK_OFF[delivery.attempts - 1])
        if result.status == HTTPStatus.GONE:
            webhook.enabled = False
            _tell(uow, webhook, "was switched off", "Its receiver said that it is gone (410).")
    else:
        delivery.state = DeliveryState.FAILED
        _tell(uow, webhook, "gave up on an event", result.problem)


def _tell(uow: UnitOfWork, webhook: Webhook, what: str, why: str) -> None:
    key = f"webhook:{webhook.id}:{what}:{uow.now:%F}"
    notify(uow, key, Level.ERROR, f"Webhook {webhook.id} {what}", why)


def _enabled(uow: UnitOfWork) -> list[str]:
    return list(uow.session.scalars(sa.select(Webhook.id).where(Webhook.enabled)))


def _known(_app: App) -> dict[str, list[str]]:
    return {}


async def _fan_out(app: App, key: str) -> None:
    """The list is kept in memory, so that with no webhooks an event costs no query."""
    known = app.resource(_known)
    if key == "changed" or not known:
        known["ids"] = await app.db.read(_enabled)
        app.resource(_failures).clear()  # a person may just have mended one
    for webhook_id in known["ids"]:
        app.reconcilers.wake(DELIVERY, webhook_id)


def _occasion(event: Event) -> str | None:
    if isinstance(event, WebhookChanged | UserChanged):
        return "changed"
    return "event" if event.type in catalog.CATALOG else None


DELIVERY = Reconciler("webhooks", _enabled, _deliver)
FAN_OUT = Reconciler("webhook fan-out", lambda uow: (), _fan_out, [wake_on(Event, _occasion)])
