"""The only routes that another machine reaches, whatever capabilities it was granted."""

import re
from dataclasses import dataclass

from dalang.core.errors import Forbidden
from dalang.fleet.relay.channel import Call
from dalang.fleet.relay.schemas import ID


@dataclass(frozen=True)
class Allowed:
    method: str
    path: str
    #: The keys that its body may have.
    fields: tuple[str, ...] = ()
    #: It only reads, so no service records it, but what it shows is worth a line of the audit log.
    shows_output: bool = False


_RUN, _TASK, _QUESTION = (f"/{noun}/{ID}" for noun in ("runs", "tasks", "questions"))
ALLOWLIST = (
    Allowed("GET", "/runs"),
    Allowed("GET", _RUN),
    Allowed("GET", f"{_RUN}/(log|history)", shows_output=True),
    Allowed("WS", f"{_RUN}/terminal", shows_output=True),
    Allowed("POST", f"{_RUN}/stop"),
    Allowed("POST", f"{_RUN}/messages", ("text",)),
    Allowed("GET", "/questions"),
    Allowed("GET", _QUESTION),
    Allowed("POST", f"{_QUESTION}/answer", ("answers",)),
    # Not the PATH, the method or what must hold: those are this machine's to choose.
    Allowed("POST", f"{_TASK}/start", ("agent", "model", "effort")),
    Allowed("POST", f"{_TASK}/done", ("reason", "confirm")),
)


def admit(call: Call) -> Allowed:
    for allowed in ALLOWLIST:
        if allowed.method == call.method and re.fullmatch(allowed.path, call.path):
            if extra := sorted({*(call.body or ())} - {*allowed.fields}):
                message = f"{extra[0][:60]!r} cannot be set from another machine."
                raise Forbidden(message, code="not_relayed")
            return allowed
    raise Forbidden("That cannot be done from another machine.", code="not_relayed")
