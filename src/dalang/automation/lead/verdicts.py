"""What the agent returns is data: check it against the case before anything is done."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from dalang.automation.lead.cases import Case
from dalang.automation.lead.models import Action, Decision, Result, Source
from dalang.core.errors import InvalidInput
from dalang.core.validation import ANY_CASE, TEXT

LONGEST_DECISION, LONGEST_REASON = 240, 480
_MOST_REFERENCES = 20
_NUMBERED = re.compile(r"(?:option |#)?(\d{1,4})(?:[.):\s–—-]+(.*))?", re.DOTALL)
_AFTER_HEAD = re.compile(r"\s-\s|[:–—]")
_OUTSIDE = re.compile(r"^[/\\~]|^[A-Za-z]:[/\\]|://|(^|[/\\])\.\.($|[/\\])|[\x00-\x1f]")

Text = Annotated[str, TEXT]


class Verdict(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    decision: Text = Field(pattern=r"\S")
    reason: Text = ""
    choices: list[Text] = []
    action: Text | None = None
    confidence: Annotated[Literal["low", "medium", "high"], ANY_CASE] = "low"
    references: list[Text] = []
    missing: Text | None = None


def trimmed(text: str, longest: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def answer_of(decision: Decision) -> str:
    """What is delivered to whoever asked."""
    return ", ".join(decision.choices) or trimmed(decision.decision, LONGEST_DECISION)


def judge(case: Case, verdict: Verdict, decision: Decision) -> None:
    """Fill in the decision. Its result is `DECIDED` only if its action may be taken."""
    decision.decision, decision.reason = verdict.decision, verdict.reason
    decision.missing = (verdict.missing or "").strip() or None
    decision.confidence = "low" if decision.missing else verdict.confidence
    references = (reference.strip() for reference in verdict.references)
    inside = [path for path in references if 0 < len(path) <= 500 and not _OUTSIDE.search(path)]
    decision.references = inside[:_MOST_REFERENCES]
    stated = trimmed(verdict.action or "", 100).lower()
    decision.action = None if stated in ("", "none", "null") else stated
    if decision.action and decision.action not in case.actions:
        allowed = ", ".join(case.actions)
        note = f"The action {stated!r} is not allowed. Here the lead may only: {allowed}."
        return decision.void(Result.REFUSED, note)
    try:
        labels = [option.label for option in case.options]
        decision.choices = resolve_all(labels, verdict.choices) if labels else []
        if decision.action in (None, Action.ANSWER, Action.PRIORITIZE) or decision.choices:
            check_count(len(decision.choices), case.min_choices, case.max_choices)
    except InvalidInput as error:
        decision.choices = []
        return decision.void(Result.REJECTED, error.message)
    return _settle_action(case, decision)


def _settle_action(case: Case, decision: Decision) -> None:
    implied = {o.action for o in case.options if o.action and o.label in decision.choices}
    if decision.action and implied - {decision.action}:
        note = f"It chose {answer_of(decision)!r} but named the action {decision.action!r}."
        return decision.void(Result.CONFLICT, note)
    decision.action = decision.action or (implied.pop() if implied else Action.ANSWER)
    if decision.confidence == "low" and (decision.action == Action.LAND or grants(decision)):
        return decision.void(Result.REFUSED, "That cannot be undone, and the lead was in doubt.")
    decision.result = Result.ESCALATED if decision.action == Action.ESCALATE else Result.DECIDED
    return None


def grants(decision: Decision) -> bool:
    is_answer = decision.source is Source.PERMISSION and decision.action == Action.ANSWER
    return is_answer and decision.choices == [decision.options[0]["label"]]


def check_count(count: int, least: int, most: int) -> None:
    if not least <= count <= most:
        wanted = str(most) if least == most else f"{least} to {most}"
        raise InvalidInput(f"{count} of the options were chosen, and it must be {wanted}.")


def resolve_all(labels: Sequence[str], named: Sequence[str]) -> list[str]:
    """The labels that these texts name, in their order."""
    resolved = []
    for text in named:
        found = _candidates(labels, text.strip())
        if len(found) != 1:
            why = "fits more than one option" if found else "is not one of the options"
            raise InvalidInput(f"The choice {trimmed(text, 200)!r} {why}.")
        resolved += found
    return list(dict.fromkeys(resolved))


def _candidates(labels: Sequence[str], text: str) -> list[str]:
    if text in labels:
        return [text]
    wanted = _plain(text)
    if same := [label for label in labels if _plain(label) == wanted]:
        return same
    numbered = _NUMBERED.fullmatch(wanted)
    if numbered and 1 <= int(numbered[1]) <= len(labels):
        label = labels[int(numbered[1]) - 1]
        if not numbered[2] or _by_words([label], numbered[2]):
            return [label]
    return _by_words(labels, wanted)


def _by_words(labels: Sequence[str], wanted: str) -> list[str]:
    plain = {label: _plain(label) for label in labels}
    heads = [label for label, p in plain.items() if wanted == _head(p) or p == _head(wanted)]
    return heads or [label for label, p in plain.items() if wanted and p.startswith(wanted)]


def _plain(text: str) -> str:
    return " ".join(text.split()).casefold()


def _head(text: str) -> str:
    return _AFTER_HEAD.split(text, maxsplit=1)[0].strip()
