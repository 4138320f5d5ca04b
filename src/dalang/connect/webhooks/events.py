from dalang.core.events import Event


class WebhookChanged(Event):
    """The webhook itself, or a delivery that a person asked for."""

    type = "webhook.changed"
    webhook_id: str


class DeliveriesTried(Event):
    type = "webhook.tried"
    webhook_id: str
