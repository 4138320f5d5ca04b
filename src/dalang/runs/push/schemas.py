from pydantic import Field

from dalang.core.validation import Input, Output


class NewSubscription(Input):
    """The parts of a browser's `PushSubscription`. The keys are in base64url."""

    endpoint: str = Field(max_length=2000, pattern=r"^https://[A-Za-z0-9.-]+(:\d{1,5})?/[!-~]*$")
    p256dh: str = Field(pattern=r"^[A-Za-z0-9_-]{87}=?$")
    auth: str = Field(pattern=r"^[A-Za-z0-9_-]{22}(==)?$")


class PushStatus(Output):
    public_key: str = Field(description="The `applicationServerKey` to subscribe with.")
    subscribed: bool = Field(description="Whether this login has a subscription.")
    problem: str | None = Field(description="Why the last message did not reach it.")


class Notice(Output):
    """What the service worker shows."""

    title: str
    body: str
    url: str
    tag: str = Field(description="A notice that is sent twice replaces itself.")
