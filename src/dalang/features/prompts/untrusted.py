"""Text from outside, marked so that an agent can tell where it ends."""

import re
import secrets

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_LOOKALIKE = re.compile(r"<(?=\s*/?\s*untrusted)", re.IGNORECASE)
# Claude Code reads `@path` in a prompt as an order to attach that file.
_MENTION = re.compile(r"(?<![\w\\])@")


def storable(text: str) -> str:
    return _CONTROLS.sub("", text)


def fenced(text: str) -> str:
    """The marker is drawn after the text was written, so the text cannot hold its end."""
    marker = f"untrusted-content-{secrets.token_hex(8)}"
    inert = _MENTION.sub(r"\\@", _LOOKALIKE.sub("&lt;", storable(text)))
    return f"<{marker}>\n{inert}\n</{marker}>"
