import re
import ssl
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from dalang.base.accounts.api import MadeOut
from dalang.core.validation import ANY_CASE, ONE_LINE, TEXT, Input, Output
from dalang.work.tasks.api import Labels


def _certificate(text: str) -> str:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
    except (ssl.SSLError, TypeError):
        raise ValueError("is not a certificate in PEM form") from None
    return text


NAME = r"[a-z0-9][a-z0-9-]{0,39}"


def _in_words(typed: object) -> object:
    """The pattern is for the schema: its own refusal would quote it."""
    if isinstance(typed, str) and not re.fullmatch(NAME, typed):
        raise ValueError("must be up to 40 letters, digits and hyphens, such as work-laptop")
    return typed


MachineName = Annotated[str, Field(pattern=f"^{NAME}$"), BeforeValidator(_in_words), ANY_CASE]
Address = Annotated[str, Field(pattern=r"^[A-Za-z0-9.:-]{1,253}$")]
_HOST = r"([A-Za-z0-9.-]{1,253}|\[[0-9A-Fa-f:]{2,39}\])"
HubUrl = Annotated[str, Field(pattern=rf"^(nats|tls)://{_HOST}(:[0-9]{{1,5}})?$")]
Password = Annotated[str, Field(min_length=1, max_length=500), TEXT]
Certificate = Annotated[str, Field(max_length=20_000), TEXT, AfterValidator(_certificate)]
LeaseSeconds = Annotated[int, Field(ge=3, le=3600)]
Commit = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
Word = Annotated[str, Field(max_length=100), ONE_LINE]
USUAL_LEASE_SECONDS = 90


class NewHub(Input):
    name: MachineName | None = Field(
        None, description="This machine's. Default: from its host name."
    )
    host: Address | None = Field(
        None,
        description="Where the hub listens. Default: 127.0.0.1, which only this machine reaches.",
    )
    port: int | None = Field(
        None, ge=0, le=65535, description="Default: 4222. With 0, any free one."
    )
    address: Address | None = Field(
        None,
        description="Where other machines reach it. Default: `host`, or the host name for 0.0.0.0.",
    )
    lease_seconds: LeaseSeconds | None = Field(
        None,
        description="How long a machine may be silent before its tasks go to others. Default: 90.",
    )


class ExistingCluster(Input):
    name: MachineName = Field(description="This machine's, which is also its NATS user.")
    urls: list[HubUrl] = Field(min_length=1, max_length=9)
    password: Password
    certificate: Certificate | None = Field(
        None, description="Of the authority to trust, as PEM. Default: the system's."
    )
    replicas: int = Field(1, ge=1, le=5)
    lease_seconds: LeaseSeconds = USUAL_LEASE_SECONDS


class NewInvitation(Input):
    name: MachineName


class InvitationOut(Output):
    name: str
    code: str = Field(description="A secret, shown only now.")
    url: str
    loopback: bool = Field(description="The hub's address works on this machine alone.")


class InvitationCode(Input):
    code: Annotated[str, Field(max_length=30_000), TEXT]


class MachineTerms(Input):
    """What is left out stays as it is."""

    shares: list[Word] | None = Field(
        None,
        max_length=200,
        description="The projects whose work passes between this machine and others, through "
        "origin.",
    )
    work_for: list[MachineName | Literal["*"]] | None = Field(
        None,
        max_length=200,
        description="The machines whose tasks may run here unread. `*` is all of them.",
    )
    labels: Labels | None = Field(
        None, description="Autopilot starts a task only where all of its labels are."
    )


class Heartbeat(BaseModel):
    """What a machine says of itself. It holds no path and no title."""

    instance: str = Field("", max_length=100)
    version: str = Field("", max_length=100)
    shares: list[Word] = Field([], max_length=200)
    work_for: list[Word] = Field([], max_length=200)
    labels: list[Word] = Field([], max_length=200)
    #: Of the machine that runs the hub: when each standing invitation was made.
    invited: dict[Word, str] = Field({}, max_length=1000)


class MachineOut(MadeOut):
    """`made_by` and `stopped` are of its invitation, which only an admin at the hub sees."""

    name: str
    is_self: bool
    state: Literal["online", "offline", "invited", "unknown"] = Field(
        description="`unknown` while this machine is not connected."
    )
    since: datetime | None
    revocable: bool
    version: str
    shares: list[str]
    work_for: list[str]
    labels: list[str]


class StuckRecord(Output):
    kind: str
    key: str
    problem: str


class MembershipOut(Output):
    name: str
    urls: list[str]
    runs_hub: bool
    hub_address: str | None = Field(
        description="Where other machines reach the hub that this one runs."
    )
    hub_port: int | None
    lease_seconds: int
    connected: bool
    problem: str | None
    unsent: int = Field(description="Records that wait for the hub.")
    stuck: list[StuckRecord] = Field(
        description="The first 20 records that could not be written or sent."
    )
    stuck_count: int
    shares: list[str]
    work_for: list[str]
    labels: list[str]


class HubStatus(Output):
    membership: MembershipOut | None = Field(description="Null on a machine that is alone.")


class HubPermissions(Output):
    publish: list[str]
    subscribe: list[str]


class TaskMove(Input):
    machine: MachineName
