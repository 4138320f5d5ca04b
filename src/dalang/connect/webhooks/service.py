"""Keeping webhooks. Each sends word of all work elsewhere, so only an admin's login may."""

import base64
import json
import secrets

import sqlalchemy as sa

from dalang.base.accounts.api import record_maker, why_stopped
from dalang.base.projects.api import get_project
from dalang.connect.webhooks import addresses, catalog, deliveries, signed_post
from dalang.connect.webhooks.events import WebhookChanged
from dalang.connect.webhooks.models import Delivery, DeliveryState, Webhook
from dalang.connect.webhooks.schemas import (
    NewWebhook,
    WebhookChange,
    WebhookDelivery,
    WebhookOut,
    WebhookWithSecret,
)
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.events import EventRow
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.core.vault import seal

MOST_WEBHOOKS = 50


def add_webhook(uow: UnitOfWork, actor: Actor, new: NewWebhook) -> WebhookWithSecret:
    """It gets what happens from now on."""
    if uow.count(Webhook) >= MOST_WEBHOOKS:
        raise Conflict(f"There can be {MOST_WEBHOOKS} webhooks. Delete one first.")
    webhook = Webhook(
        events=[],
        project_id=get_project(uow, new.project).id if new.project else None,
        allowed_networks=[],
        enabled=True,
        cursor=uow.session.scalar(sa.select(sa.func.max(EventRow.id))) or 0,
        created_at=uow.now,
    )
    _apply(webhook, new)
    return _with_new_secret(uow, actor, webhook)


def change_webhook(
    uow: UnitOfWork, actor: Actor, webhook_id: str, change: WebhookChange
) -> WebhookOut:
    webhook = _find(uow, webhook_id)
    if change.url not in (None, webhook.url):  # whoever chooses where events go answers for it
        record_maker(webhook, actor)
    _apply(webhook, change)
    return _announce(uow, actor, webhook)


def _apply(webhook: Webhook, change: WebhookChange) -> None:
    for name in WebhookChange.model_fields:
        if (value := getattr(change, name)) is not None:
            setattr(webhook, name, value)
    addresses.check_literal(webhook.url, webhook.allowed_networks)


def replace_secret(uow: UnitOfWork, actor: Actor, webhook_id: str) -> WebhookWithSecret:
    return _with_new_secret(uow, actor, _find(uow, webhook_id))


def _with_new_secret(uow: UnitOfWork, actor: Actor, webhook: Webhook) -> WebhookWithSecret:
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    webhook.sealed_secret = seal(uow.home, secret)
    record_maker(webhook, actor)
    return WebhookWithSecret(**dict(_announce(uow, actor, uow.add(webhook))), secret=secret)


def delete_webhook(uow: UnitOfWork, actor: Actor, webhook_id: str) -> WebhookOut:
    deleted = _announce(uow, actor, webhook := _find(uow, webhook_id))
    uow.session.delete(webhook)
    return deleted


def list_webhooks(uow: UnitOfWork) -> list[WebhookOut]:
    found = uow.session.scalars(sa.select(Webhook).order_by(Webhook.created_at))
    return [_view(uow, webhook) for webhook in found]


def list_deliveries(
    uow: UnitOfWork, webhook_id: str, state: DeliveryState | None, paging: Paging
) -> Page[WebhookDelivery]:
    query = deliveries.newest_first(_find(uow, webhook_id).id)
    query = query.filter_by(state=state) if state else query
    return uow.page(query, paging).map(WebhookDelivery.model_validate)


def redeliver(uow: UnitOfWork, actor: Actor, delivery_id: str) -> WebhookDelivery:
    """With the same id and body, and all its tries afresh."""
    delivery = find(uow.session, Delivery, delivery_id)
    delivery.state, delivery.attempts, delivery.next_at = DeliveryState.PENDING, 0, uow.now
    uow.record(WebhookChanged(webhook_id=delivery.webhook_id), actor)
    return WebhookDelivery.model_validate(delivery)


async def send_test(app: App, webhook_id: str) -> WebhookDelivery:
    """Tried once, at once, even while the webhook is off."""

    def add(uow: UnitOfWork) -> tuple[Webhook, Delivery]:
        webhook = _find(uow, webhook_id)
        body = json.dumps({"type": catalog.TEST, "timestamp": uow.now.isoformat(), "data": {}})
        test = Delivery(webhook_id=webhook.id, type=catalog.TEST, body=body, created_at=uow.now)
        test.state = DeliveryState.FAILED  # until it is known to have arrived
        return webhook, uow.add(test)

    webhook, test = await app.db.write(add)
    result = await signed_post.post(app, webhook, test)
    await app.db.write(deliveries.record, webhook.id, {test.id: result})
    return WebhookDelivery.model_validate(
        await app.db.read(lambda uow: find(uow.session, Delivery, test.id))
    )


def _find(uow: UnitOfWork, webhook_id: str) -> Webhook:
    return find(uow.session, Webhook, webhook_id)


def _announce(uow: UnitOfWork, actor: Actor, webhook: Webhook) -> WebhookOut:
    uow.record(WebhookChanged(webhook_id=webhook.id), actor)
    return _view(uow, webhook)


def _view(uow: UnitOfWork, webhook: Webhook) -> WebhookOut:
    stored = ("id", "url", "events", "project_id", "allowed_networks", "enabled", "made_by")
    tried = deliveries.newest_first(webhook.id).where(Delivery.tried_at.is_not(None))
    return WebhookOut.model_validate(
        {name: getattr(webhook, name) for name in stored}
        | {
            "stopped": why_stopped(uow, webhook),
            "pending": deliveries.count_pending(uow, webhook.id),
            "last": uow.session.scalar(tried.limit(1)),
        }
    )
