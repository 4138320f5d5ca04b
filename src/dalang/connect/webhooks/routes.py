from fastapi import Response

from dalang.connect.webhooks import service
from dalang.connect.webhooks.catalog import CATALOG, WebhookEvent
from dalang.connect.webhooks.models import DeliveryState
from dalang.connect.webhooks.schemas import (
    WebhookDelivery,
)
from dalang.core.access import ADMIN
from dalang.core.http import CurrentApp, CurrentPaging, listed
from dalang.core.routing import Router

router = Router(tags=["webhooks"], access=ADMIN)


@router.get("/webhook-events")
async def list_webhook_events() -> list[WebhookEvent]:
    return list(CATALOG.values())


router.serve("GET /webhooks", service.list_webhooks)
router.serve("POST /webhooks", service.add_webhook, status_code=201)
router.serve("PATCH /webhooks/{webhook_id}", service.change_webhook)
router.serve("DELETE /webhooks/{webhook_id}", service.delete_webhook)
router.serve(
    "POST /webhooks/{webhook_id}/secret", service.replace_secret, name="replace_webhook_secret"
)
router.serve(
    "POST /webhooks/{webhook_id}/test",
    service.send_test,
    name="test_webhook",
    description="Sends `webhook.test`, and replies with how that went.",
)


@router.get("/webhooks/{webhook_id}/deliveries")
async def list_webhook_deliveries(
    webhook_id: str,
    app: CurrentApp,
    paging: CurrentPaging,
    response: Response,
    state: DeliveryState | None = None,
) -> list[WebhookDelivery]:
    """Newest first."""
    page = await app.db.read(service.list_deliveries, webhook_id, state, paging)
    return listed(response, page)


router.serve(
    "POST /webhook-deliveries/{delivery_id}/redeliver",
    service.redeliver,
    name="redeliver_webhook",
    status_code=202,
)
