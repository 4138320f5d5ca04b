"""A mail as a Markdown file: a header, a heading as its subject, and a body."""

import re
from collections.abc import Iterable

from pydantic import ValidationError

from dalang.core.errors import InvalidInput
from dalang.core.validation import describe
from dalang.crew.mail.models import Mail
from dalang.crew.mail.schemas import NewMail

_NAMES = r"from|to|priority|subject|(?:in[- ])?reply[- ]to|date|id|thread"
#: Several fields may share a line, and a name may be in bold.
_FIELD = re.compile(rf"(?:^|(?<=[\s,;|]))\**({_NAMES})\** ?:\**", re.IGNORECASE)
_LONGEST_HEADER_LINE = 1000


def file_name(letter: Mail) -> str:
    return f"{letter.recipient.removesuffix('-')}-{letter.created_at:%Y%m%dT%H%M%S}-{letter.id}.md"


def render(letter: Mail) -> str:
    header = [
        f"From: {letter.sender}   To: {letter.recipient}   Priority: {letter.priority}",
        f"Id: {letter.id}   Date: {letter.created_at:%FT%TZ}"
        + (f"   Reply-To: {letter.reply_to}" if letter.reply_to else ""),
    ]
    return "\n".join([*header, f"# {letter.subject}", letter.body]).rstrip() + "\n"


def parse(text: str, name: str, prefixes: Iterable[str]) -> NewMail:
    """With no `To:`, it is for the specialist whose prefix begins the file's name."""
    lines = text.replace("\r", "\n").strip().split("\n")
    fields: dict[str, str] = {}
    at = 0
    while at < len(lines) and (found := _fields_of(lines[at])) is not None:
        fields |= found
        at += 1
    subject = fields.get("subject")
    if at < len(lines) and not subject:
        subject, at = lines[at].strip().lstrip("#"), at + 1
    if not (subject and subject.strip()):
        raise InvalidInput("It has no subject. Put `# A subject` below the header.")
    by_name = max((p for p in prefixes if name.lower().startswith(p)), key=len, default=None)
    if not (to := fields.get("to") or by_name):
        raise InvalidInput("It names no recipient. Add a line such as `To: overview-`.")
    given = {"to": to, "subject": subject, "body": "\n".join(lines[at:]).strip("\n")}
    given |= {key: fields[key] for key in ("priority", "reply_to") if fields.get(key)}
    try:
        return NewMail.model_validate(given)
    except ValidationError as error:
        raise InvalidInput(describe(error.errors())) from None


def _fields_of(line: str) -> dict[str, str] | None:
    """None for a line that is no part of a header."""
    line = " ".join(line[:_LONGEST_HEADER_LINE].split())
    if line in ("", "---"):
        return {}
    if not (first := _FIELD.match(line)):
        return None
    if first[1].lower() == "subject":
        return {"subject": line[first.end() :]}
    _, *parts = _FIELD.split(line)
    names = ("reply_to" if "reply" in name.lower() else name.lower() for name in parts[::2])
    return {name: value.strip(" ,;|`'\"") for name, value in zip(names, parts[1::2], strict=True)}
