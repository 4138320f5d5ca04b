"""What a model gets of a reply: valid JSON of a bounded size, without secrets."""

import json
import re
from typing import Any

LONGEST_REPLY = 40_000
REDACTED = "[redacted]"

_SECRET_FIELD = re.compile(r"(?:.*_)?(?:token|secret|password|api_key|private_key)", re.IGNORECASE)
_SECRET = re.compile(
    r"""
      dl[a-z]_[\w-]{43}                                    # our own
    | \b(?:whsec_|gh[oprsu]_|github_pat_|sk-|xox[abprs]-)[\w+/=-]{20,}
    | \bAKIA[0-9A-Z]{16}
    | \b\d{8,12}:[\w-]{35}                                 # a Telegram bot's
    | (?<=://)[^\s/:@]{1,200}:[^\s/@]{1,200}(?=@)          # a login in an address
    | -----BEGIN[A-Z ]{0,30}PRIVATE\ KEY-----.*?(?:-----END[A-Z ]{0,30}-----|\Z)
    """,
    re.VERBOSE | re.ASCII | re.DOTALL,
)


def redact(value: Any) -> Any:
    if isinstance(value, str):
        return _SECRET.sub(REDACTED, value)
    if isinstance(value, list):
        return [redact(item) for item in value]
    if isinstance(value, dict):
        return {
            key: REDACTED
            if isinstance(item, str) and _SECRET_FIELD.fullmatch(key)
            else redact(item)
            for key, item in value.items()
        }
    return value


def as_json(value: Any) -> str:
    """One that is too long loses the middle of its texts and the end of its lists, and says so."""
    value = redact(value)
    text, most = _dump(value), LONGEST_REPLY
    while len(text) > LONGEST_REPLY:
        most = most * 3 // 4
        note = "This reply was too long, so parts are left out. Ask for less, or for the next page."
        text = _dump({"truncated": note, "result": _shortened(value, most) if most else None})
    return text


def _dump(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace").decode()


def _shortened(value: Any, most: int) -> Any:
    """An id or a name is never cut: a wrong one is worse than none."""
    if isinstance(value, str) and len(value) > (kept := max(most, 200)):
        return f"{value[: kept // 2]}[… {len(value) - kept:,} more …]{value[-(kept // 2) :]}"
    if isinstance(value, list):
        return [_shortened(item, most) for item in value[: 1 + most // 20]]
    if isinstance(value, dict):
        return {key: _shortened(item, most) for key, item in value.items()}
    return value
