"""Read an answer as a person types it on a command line."""

import re
from collections.abc import Sequence
from enum import StrEnum

from dalang.agents.signals import QuestionPart
from dalang.core.errors import InvalidInput


class Decision(StrEnum):
    ALLOW = "Allow"
    ALWAYS = "Always for this project"
    DENY = "Deny"


class Verdict(StrEnum):
    """On a plan."""

    APPROVE = "Approve"
    SEND_BACK = "Send back"


_SPELLINGS = {
    Decision.ALLOW: r"1|allow|yes|y",
    Decision.ALWAYS: r"2|always( allow)?( for this project)?",
    Decision.DENY: r"(3|deny|no|n)([\s:,.]+(?P<reason>.*))?",
}


def read_decision(typed: Sequence[str]) -> tuple[Decision, str]:
    """The decision, and the reason for a denial. "Allow, but only..." is refused, not guessed."""
    text = " ".join(typed).strip()
    for decision, spelling in _SPELLINGS.items():
        if found := re.fullmatch(spelling, text, re.IGNORECASE | re.DOTALL):
            return decision, found.groupdict().get("reason") or ""
    raise InvalidInput(
        "This is a request for permission. Answer allow, always or deny; a reason may follow deny."
    )


def read_answers(parts: Sequence[QuestionPart], typed: Sequence[str]) -> list[str]:
    """One answer for each part. Several texts for a single part are its words, or its picks."""
    typed = [text.strip() for text in typed]
    if len(parts) == 1:
        picks = parts[0].multiple and all(_picks(parts[0], text) for text in typed)
        typed = [(", " if picks else " ").join(typed).strip()]
    if len(typed) != len(parts):
        raise InvalidInput(
            f"This question has {len(parts)} parts, and {len(typed)} answers were given. Give one "
            "for each part, in order, with quotes around any that has spaces."
        )
    if not all(typed):
        raise InvalidInput("An answer is empty. Pick a choice or type some text.")
    return [", ".join(_picks(part, text)) or text for part, text in zip(parts, typed, strict=True)]


def _picks(part: QuestionPart, text: str) -> list[str]:
    """The labels that the text names. None, if any of it is something else."""
    labels = [choice.label for choice in part.choices]
    # Among choices such as 5 and 10, "2" is an answer of its own and not the second.
    numeric = any(label[:1].isdigit() for label in labels)
    names = {} if numeric else {str(number): label for number, label in enumerate(labels, 1)}
    # Later entries win: of "a" and "A", each means itself.
    names |= {label.casefold(): label for label in labels} | {label: label for label in labels}

    def pick(name: str) -> str:
        return names.get(name) or names.get(name.casefold(), "")

    if whole := pick(text):
        return [whole]
    picks = [pick(name.strip()) for name in text.split(",")]
    return list(dict.fromkeys(picks)) if part.multiple and all(picks) else []
