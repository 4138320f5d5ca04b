import re
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from dalang.core.tables import new_id
from dalang.core.validation import ONE_LINE, TEXT, Input, Output
from dalang.fleet.hosts.models import HardeningState, HostState
from dalang.runs.runs.api import AgentName, ModelChoice


def _made_of(pattern: str, what: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"must be {what}")
        return text

    return AfterValidator(check)


_WORD = r"\w[\w.-]*"
HostName = Annotated[
    str, Field(max_length=60), _made_of(_WORD, "letters, digits, dots and dashes, with no space")
]
HostAddress = Annotated[
    str, Field(max_length=253), _made_of(r"[\w:][\w.:-]*", "a DNS name or an IP address alone")
]
_NO_PORT = _made_of(r"[^:]*|.*:.*:.*", "given without its port")
HostPort = Annotated[int, Field(ge=1, le=65535)]
HostUser = Annotated[str, Field(max_length=64), _made_of(r"\w[\w.@-]*", "a login name")]
KeyName = Annotated[
    str, Field(max_length=100), _made_of(_WORD, "the name of a file in the home's ssh/ folder")
]
ItemState = Literal["pass", "fail", "unknown"]


class HostChange(Input):
    name: HostName | None = None
    address: Annotated[HostAddress, _NO_PORT] | None = Field(
        None, description="The pinned key stays, so another server at the new address is refused."
    )
    port: HostPort | None = None
    user: HostUser | None = None
    key: KeyName | None = Field(
        None,
        description="A private key in the home's `ssh/` folder. Default: the one that Dalang "
        "makes.",
    )


class NewHost(HostChange):
    name: HostName
    address: Annotated[HostAddress, _NO_PORT] = Field(description="A host name or an IP address.")
    port: HostPort = 22
    user: HostUser = "root"


class HostSample(Output):
    time: datetime
    load: float | None = Field(
        description="The 5-minute load, in percent of the cores. Like the rest, null if the check "
        "failed."
    )
    memory: float | None
    disk: float | None = Field(description="Of the fullest disk.")
    login_ms: float | None
    uptime_seconds: float | None


class HostOut(Output):
    id: str
    name: str
    address: str
    port: int
    user: str
    key: str
    state: HostState
    detail: str | None
    system: str | None
    fingerprint: str | None = Field(description="Of the pinned host key.")
    offered_fingerprint: str | None = Field(
        description="Of a key that the server shows, and that is not trusted."
    )
    checked_at: datetime | None
    health: HostSample | None = None
    failing: int | None = Field(None, description="How many items its latest audit failed.")


class HostLoginKey(Output):
    public_key: str = Field(description="For the host's `authorized_keys`.")


class HostTrust(Input):
    fingerprint: Annotated[str, Field(max_length=100), ONE_LINE] = Field(
        description="What you compared. It must be the one that the server shows."
    )


class HostPassword(Input):
    password: Annotated[str, Field(min_length=1, max_length=1000, repr=False), TEXT]


class ChecklistItem(Output):
    id: str
    title: str
    state: ItemState
    found: str
    remedy: str
    can_harden: bool


class HostAuditOut(Output):
    id: str
    host_id: str
    time: datetime
    items: list[ChecklistItem]


class HardeningChoice(Input):
    items: list[Annotated[str, Field(max_length=50), ONE_LINE]] | None = Field(
        None, max_length=50, description="Default: every failing item that Dalang can fix."
    )


class NewHardening(HardeningChoice):
    digest: Annotated[str, Field(max_length=100), ONE_LINE] = Field(
        description="The preview's. If the host's files have changed since, nothing is done."
    )


class HostFileChange(Output):
    path: str
    diff: str


class HardeningPreview(Output):
    items: list[str]
    changes: list[HostFileChange]
    left_out: dict[str, str] = Field(
        description="Failing items that will stay as they are, and why."
    )
    digest: str


class HardeningOut(Output):
    id: str
    host_id: str
    state: HardeningState
    reason: str | None
    items: list[str]
    changes: list[HostFileChange]
    created_by: str
    created_at: datetime


class HostCommand(Input):
    command: Annotated[str, Field(min_length=1, max_length=16_000), TEXT] = Field(
        description="For the user's shell on the host. It gets no input and no terminal."
    )
    timeout: int = Field(120, ge=1, le=3600, description="In seconds.")


class KeyedHostCommand(HostCommand):
    key: str = Field(
        default_factory=new_id,
        pattern=r"^[\w-]{1,64}$",
        description="From a run, the same with every retry, so that the command runs once.",
    )


class HostCommandResult(Output):
    code: int | None = Field(description="Null if it was still running at the timeout.")
    output: str = Field(description="Standard output and standard error; the last 256 KiB.")
    left_out: int = Field(description="Bytes dropped from its start.")


class NewHostRun(ModelChoice):
    prompt: Annotated[str, Field(min_length=1, max_length=100_000), TEXT]
    agent: AgentName | None = None
    unattended: bool = Field(False, description="Run its commands without asking about each.")
