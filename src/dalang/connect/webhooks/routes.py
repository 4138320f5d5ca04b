from fastapi import Response

from dalang.connect.webhooks import service
from dalang.connect.webhooks.catalog import CATALOG, WebhookEvent
from dalang.connect.webhooks.models import DeliveryState
from dalang.connect.webhooks.schemas import (
    NewWebhook,
    WebhookChange,
    WebhookDelivery,
    WebhookOut,
    WebhookWithSecret,
)
from dalang.core.access import ADMIN
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router

router = Router(tags=["webhooks"], access=ADMIN)


@router.get("/webhook-events")
async def list_webhook_events(actor: CurrentActor) -> list[WebhookEvent]:
    actor.require_admin()
    return list(CATALOG.values())


@router.get("/webhooks")
async def list_webhooks(app: CurrentApp, actor: CurrentActor) -> list[WebhookOut]:
    return await app.db.read(service.list_webhooks, actor)


@router.post("/webhooks", status_code=201)
async def add_webhook(new: NewWebhook, app: CurrentApp, actor: CurrentActor) -> WebhookWithSecret:
    return await app.db.write(service.add_webhook, actor, new)


@router.patch("/webhooks/{webhook_id}")
async def change_webhook(
    webhook_id: str, change: WebhookChange, app: CurrentApp, actor: CurrentActor
) -> WebhookOut:
    return await app.db.write(service.change_webhook, actor, webhook_id, change)


@router.delete("/webhooks/{webhook_id}")
async def delete_webhook(webhook_id: str, app: CurrentApp, actor: CurrentActor) -> WebhookOut:
    return await app.db.write(service.delete_webhook, actor, webhook_id)


@router.post("/webhooks/{webhook_id}/secret")
async def replace_webhook_secret(
    webhook_id: str, app: CurrentApp, actor: CurrentActor
) -> WebhookWithSecret:
    return await app.db.write(service.replace_secret, actor, webhook_id)


@router.post("/webhooks/{webhook_id}/test")
async def test_webhook(webhook_id: str, app: CurrentApp, actor: CurrentActor) -> WebhookDelivery:
    """Sends `webhook.test`, and replies with how that went."""
    return await service.send_test(app, actor, webhook_id)


@router.get("/webhooks/{webhook_id}/deliveries")
async def list_webhook_deliveries(
    webhook_id: str,
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    response: Response,
    state: DeliveryState | None = None,
) -> list[WebhookDelivery]:
    """Newest first."""
    page = await app.db.read(service.list_deliveries, actor, webhook_id, state, paging)
    return listed(response, page)


@router.post("/webhook-deliveries/{delivery_id}/redeliver", status_code=202)
async def redeliver_webhook(
    delivery_id: str, app: CurrentApp, actor: CurrentActor
) -> WebhookDelivery:
    return await app.db.write(service.redeliver, actor, delivery_id)
