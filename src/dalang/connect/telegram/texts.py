"""Text on its way to a chat. It is sent with no markup, so it stays text."""

import re

from click import unstyle

#: Telegram counts in UTF-16, where an emoji is two.
LONGEST_MESSAGE = 4096
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
#: Narrower than that of `dalang mcp`: it must hide no part of what a person is asked to allow.
_SECRETS = re.compile(
    r"\b(?:dl[a-z]_|sk-|gh[pousr]_|github_pat_|whsec_|xox[a-z]-)[\w+/=-]{16,}"
    r"|(?<!\d)\d{5,16}:[\w-]{30,}"
    r"|-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[A-Za-z0-9+/=\s]*",
    re.ASCII,
)


def sanitised(text: str) -> str:
    """Without control characters, and without what looks like a key or token."""
    return _SECRETS.sub("[secret]", _UNSEEN.sub("", unstyle(text))).strip()


def fitting(text: str, most: int) -> str:
    """Its start, in `most` of Telegram's units."""
    return text[:most].encode("utf-16-le")[: 2 * most].decode("utf-16-le", errors="ignore")


def chunks(text: str, most: int = LONGEST_MESSAGE) -> list[str]:
    """Broken at a line's end where there is one, else at a space."""
    pieces: list[str] = []
    while text := text.lstrip("\n"):
        piece = fitting(text, most)
        if piece != text:
            breaks = (piece.rfind(sign, len(piece) // 2) for sign in "\n ")
            piece = piece[: next((at + 1 for at in breaks if at > 0), len(piece))]
        pieces += filter(None, [piece.rstrip()])
        text = text[len(piece) :]
    return pieces
