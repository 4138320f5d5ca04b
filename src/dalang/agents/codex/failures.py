"""What kind of failure an error in Codex's conversation log is."""

import re

from dalang.agents.signals import Failure, failure_of_status

_BY_NAME = {
    "usage_limit_exceeded": Failure.LIMIT,
    "unauthorized": Failure.LOGIN,
    "context_window_exceeded": Failure.LASTING,
    "model_not_found": Failure.LASTING,
    "bad_request": Failure.LASTING,
    "invalid_prompt": Failure.LASTING,
}
# It files a refused request and a failed token refresh under "other", like a dropped connection.
_LOGIN = re.compile(r"(log|sign) ?in again|refresh token", re.IGNORECASE)
_REFUSED = re.compile(r"invalid_request_error|insufficient_quota|Quota exceeded")


def failure_of(info: object, message: str) -> Failure:
    """`info` is a name, or an object of one name whose value may hold the HTTP status."""
    name, details = next(iter(info.items())) if isinstance(info, dict) and info else (info, None)
    status = details.get("http_status_code") if isinstance(details, dict) else None
    if known := _BY_NAME.get(str(name)):
        return known
    if isinstance(status, int):
        return failure_of_status(status)
    if _LOGIN.search(message):
        return Failure.LOGIN
    is_refusal = "policy" in str(name) and "capacity" not in str(name)
    return Failure.LASTING if is_refusal or _REFUSED.search(message) else Failure.PASSING
