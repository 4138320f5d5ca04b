"""Whether an agent's last message asks the user for something. The patterns are English, but for
the question mark; what they miss gets a reminder, and then reaches the inbox all the same."""

import re

#: A question is at the end of a message, before a list of options at most.
_LAST_LINES = 2
_CODE = re.compile(r"```.*?```|`[^`\n]*`|https?://\S*[^\s?]", re.DOTALL)
_LIST_ITEM = re.compile(r"\s*([-*•|]|\(?\w{1,2}[.)]\s|\**Option\b)")
_QUESTION = re.compile(r"[^.!?。？؟]*(\?[*_\"')”]*(?=\s|$)|[？؟])")
_REQUEST = re.compile(
    r"\b(let me know|tell me) (which|what|how|whether|where)\b"
    r"|\bplease (confirm|choose|pick|specify|clarify|provide|advise|decide)\b"
    r"|\bI need (you to|your|to know)\b|\bwaiting (for|on) your\b",
    re.IGNORECASE,
)
#: What closes finished work, and needs no answer.
_OFFER = re.compile(
    r"\b(anything|something) else\b|\b(want|like) me to\b|\b(shall|should) I also\b",
    re.IGNORECASE,
)


def asks(message: str) -> bool:
    """An offer to do more does not count, unless it is a choice."""
    return any(not _OFFER.search(each) or " or " in each for each in _questions(message))


def asks_or_offers(message: str) -> bool:
    return bool(_questions(message))


def _questions(message: str) -> list[str]:
    lines = [line for line in _CODE.sub("code", message).splitlines() if line.strip()]
    plain = [number for number, line in enumerate(lines) if not _LIST_ITEM.match(line)]
    ending = "\n".join(lines[min(plain[-_LAST_LINES:], default=0) :])
    return [found[0] for pattern in (_QUESTION, _REQUEST) for found in pattern.finditer(ending)]
