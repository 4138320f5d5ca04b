from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from dalang.base.accounts.api import MadeOut
from dalang.connect.webhooks.addresses import checked_network, checked_url
from dalang.connect.webhooks.catalog import matching
from dalang.connect.webhooks.models import DeliveryState
from dalang.core.validation import ANY_CASE, ONE_LINE, Input, Output


def _known(pattern: str) -> str:
    if not matching([pattern]):
        raise ValueError("is no event; `dalang webhook events` lists them")
    return pattern


Url = Annotated[str, Field(max_length=2000), AfterValidator(checked_url)]
Pattern = Annotated[str, Field(max_length=100), ANY_CASE, AfterValidator(_known)]
Network = Annotated[str, Field(max_length=100), AfterValidator(checked_network)]


class WebhookChange(Input):
    url: Url | None = None
    events: list[Pattern] | None = Field(
        None, max_length=100, description="Types, or subjects as `task.*`. Empty: all."
    )
    allowed_networks: list[Network] | None = Field(
        None,
        max_length=20,
        description="The private addresses or ranges that the receiver may be at.",
    )
    enabled: bool | None = Field(None, description="While it is off, its events wait.")


class NewWebhook(WebhookChange):
    url: Url
    project: Annotated[str, Field(max_length=4096), ONE_LINE] | None = Field(
        None, description="Only this project's events."
    )


class WebhookDelivery(Output):
    id: str = Field(description="Sent as `webhook-id`.")
    webhook_id: str
    type: str
    body: str
    state: DeliveryState
    attempts: int
    created_at: datetime
    next_at: datetime | None
    tried_at: datetime | None
    status: int | None
    problem: str | None


class WebhookOut(MadeOut):
    id: str
    url: str
    events: list[str]
    project_id: str | None
    allowed_networks: list[str]
    enabled: bool
    pending: int
    last: WebhookDelivery | None


class WebhookWithSecret(WebhookOut):
    secret: str = Field(description="Shown this once.")
