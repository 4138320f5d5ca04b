"""Text from outside, marked so that an agent can tell where it ends."""

import re
import secrets

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_LOOKALIKE = re.compile(r"<(?=\s*/?\s*untrusted)", re.IGNORECASE)
# Claude Code reads `@path` in a prompt as an order to attach that file.
_MENTION = re.compile(r"(?<![\w\\])@")
# Direction overrides, zero-width spaces, and the tags and selectors that can spell hidden words.
_UNSEEN = re.compile("[\u200b\u202a-\u202e\u2060-\u2069\ufe00-\ufe0d\ufeff\U000e0000-\U000e01ef]")
_FENCED = re.compile(r"<(untrusted-content-[0-9a-f]{16})>.*?(</\1>|\Z)", re.DOTALL)


def storable(text: str) -> str:
    return _CONTROLS.sub("", text)


def visible(text: str) -> str:
    """Without what a model would read, and the person who approves it would not see."""
    return _UNSEEN.sub("", storable(text))


def without_fenced(text: str) -> str:
    """For a text that is published: what a stranger wrote may be private."""
    return _FENCED.sub("(Text from outside is left out.)", text)


def fenced(text: str) -> str:
    """The marker is drawn after the text was written, so the text cannot hold its end."""
    marker = f"untrusted-content-{secrets.token_hex(8)}"
    inert = _MENTION.sub(r"\\@", _LOOKALIKE.sub("&lt;", storable(text)))
    return f"<{marker}>\n{inert}\n</{marker}>"
