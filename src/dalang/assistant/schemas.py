import base64
from datetime import datetime
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, Field, PlainSerializer

from dalang.assistant.models import TurnKind, TurnState
from dalang.base.accounts.api import Email, MadeOut, Password
from dalang.core.validation import TEXT, Input, Output

LONGEST_MESSAGE = 20_000
USER_ID = r"^[A-Za-z0-9][A-Za-z0-9_.@|+-]{0,127}$"
EpochSeconds = Annotated[datetime, PlainSerializer(lambda at: int(at.timestamp()), return_type=int)]


class GatewayInput(Input):
    """Existing clients send fields that mean nothing here, and ids as numbers."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


def address(*schemes: str) -> AfterValidator:
    """Blank passes."""

    def check(typed: str) -> str:
        url = typed.strip()
        parts = urlsplit(url)
        is_whole = parts.scheme in schemes and parts.hostname
        if url and not (is_whole and url.isprintable() and " " not in url):
            starts = " or ".join(f"{scheme}://" for scheme in schemes)
            raise ValueError(f"must be an address that starts with {starts}")
        return url

    return AfterValidator(check)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def vnc_key(secret: str) -> bytes:
    """As websockify reads it."""
    try:
        return base64.b64decode(secret + "=" * (-len(secret) % 4), altchars="-_", validate=True)
    except ValueError:
        raise ValueError("must be base64url, such as `openssl rand -hex 32` prints") from None


def _vnc_secret(typed: str) -> str:
    vnc_key(typed.strip())
    return typed.strip()


class ChatMessage(GatewayInput):
    message: Annotated[str, Field(max_length=LONGEST_MESSAGE), TEXT, AfterValidator(_not_blank)]


class Accepted(Output):
    accepted: bool = True


class TurnAccepted(Accepted):
    run_id: str


class Ok(Output):
    ok: bool = True


class RealtimeToken(Output):
    token: str


class Screen(Output):
    url: str


class Uploaded(Output):
    url: str
    name: str


class Activity(Output):
    tool: str
    emoji: str
    label: str
    toolCallId: str


class OpenQuestion(Output):
    question: str
    choices: list[str] = Field([])
    askId: str


class TurnOut(Output):
    run_id: str
    kind: TurnKind
    state: TurnState
    message: str = Field(description="Blank for a daily run.")
    text: str
    activities: list[Activity]
    question: OpenQuestion | None
    error: str | None
    created_at: EpochSeconds


class Conversation(Output):
    state: Literal["idle", "working", "waiting_user"]
    turns: list[TurnOut] = Field(
        description="The session's newest, oldest first. The one in progress has its text so far."
    )
    question: OpenQuestion | None
    offset: int | None = Field(
        description="The last publication that this reply includes. Null with Centrifugo."
    )


class EndUserOut(Output):
    user_id: str
    provisioned: bool
    has_screen: bool
    language: str
    services: list[str]
    realtime_url: str | None = Field(description="Null: `/connection/websocket` on this origin.")


Quota = Annotated[int, Field(ge=0, le=1_000_000)]


class AssistantChange(Input):
    """A field that is left out stays as it is. Blank, or null for a quota, is the shared value."""

    base_url: Annotated[str, Field(max_length=2000, repr=False), address("http", "https")] = ""
    api_key: str = Field("", max_length=2000, pattern=r"^[!-~]*$", repr=False)
    vnc_url: Annotated[
        str, Field(max_length=2000, repr=False), address("wss", "ws", "https", "http")
    ] = ""
    vnc_secret: Annotated[str, Field(max_length=2000, repr=False), AfterValidator(_vnc_secret)] = ""
    daily_quota: Quota | None = None
    max_quota: Quota | None = None
    daily_run: bool = True


class Provisioning(AssistantChange):
    email: Email
    user_id: str | None = Field(
        None,
        pattern=USER_ID,
        description="For a user whom a host application signs in: the `sub` of its JWTs.",
    )
    password: Password | None = Field(
        None,
        repr=False,
        description="Adds their login in the same step. It never replaces the password of one who "
        "has a login.",
    )
    only_new: bool = Field(
        False, description="Refuse a user who has an assistant already, instead of changing it."
    )
    new_token: bool = False
    new_vnc_secret: bool = False


class AssistantOut(MadeOut):
    """`made_by` and `stopped` are of its machine's token."""

    user_id: str
    email: str
    own_machine: bool
    has_screen: bool
    daily_quota: int
    max_quota: int
    next_run_at: datetime | None
    working: bool
    last_error: str | None = Field(description="Why the newest turn failed, if it did.")
    warnings: list[str]


class Provisioned(AssistantOut):
    internal_token: str
    vnc_secret: str | None = Field(description="Only when it was made just now.")
    gateway_url: str


class MachineCheck(Output):
    ok: bool
    message: str


class GatewayOut(Output):
    page_url: str
    services: list[str]
    scope_prompt: str
    daily_prompt: str
