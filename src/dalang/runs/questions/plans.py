"""A plan as a question: it is approved, or sent back with comments."""

import re
from collections.abc import Sequence

from dalang.agents.signals import PLAN, Choice, PlanProposed, QuestionPart, Route
from dalang.core.errors import InvalidInput
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.questions import intake, lifecycle
from dalang.runs.questions.answers import Verdict
from dalang.runs.questions.models import Delivery, Question, QuestionKind, QuestionState
from dalang.runs.runs.api import Run

LONGEST_PLAN = 100_000  # characters
IS_PLAN = Question.kind == QuestionKind.PLAN

_PART = QuestionPart(
    "Approve this plan?",
    choices=(
        Choice(Verdict.APPROVE, "The agent starts on it"),
        Choice(Verdict.SEND_BACK, "Your comments may follow"),
    ),
)
_YES = "approved?|allow|always|yes|y|ok|okay|lgtm|looks good|go ahead|do it"
_APPROVAL = re.compile(rf"(1|{_YES})([\s,.!]+({_YES}|please|thanks))*[.!]?", re.I)
_REFUSAL = re.compile(r"(2|no|n)$|(2|no)\s*[:,]\s*|(send[ -]back|deny|reject)\b[\s:,.]*", re.I)
_SENT_BACK = "I am sending your plan back. Write no code yet: revise it and present it again."
_NO_TEXT = "The agent gave no text for its plan. Its terminal shows what it has said."


def read_verdict(typed: Sequence[str]) -> tuple[Verdict, str]:
    """Anything but a plain yes is a comment, so "yes, but..." starts no work."""
    if not (text := " ".join(typed).strip()):
        raise InvalidInput("The answer is empty. Answer approve, or say what should change.")
    if _APPROVAL.fullmatch(text):
        return Verdict.APPROVE, ""
    opening = _REFUSAL.match(text)
    return Verdict.SEND_BACK, text[opening.end() if opening else 0 :]


def propose(uow: UnitOfWork, run: Run, plan: PlanProposed, key: str) -> Question:
    """It takes the place of the run's earlier plan. The same plan again keeps its answer."""
    text, earlier = _shown(plan.text), latest(uow, run)
    if earlier and key in earlier.keys:
        return earlier
    if earlier and _stands_for(earlier, text):
        question = earlier
        if earlier.state is QuestionState.ANSWERED:
            intake.withdraw_message(uow, earlier)
            lifecycle.set_delivery(uow, earlier, Delivery.PENDING)
    else:
        for stale in lifecycle.of_run(uow, run.id, IS_PLAN, lifecycle.IS_UNSETTLED):
            lifecycle.close(uow, stale, "A newer plan has taken its place.")
        question = Question(
            kind=QuestionKind.PLAN,
            stored_parts=intake.stored([_PART]),
            detail=text,
            fingerprint=PLAN,
            created_at=uow.now,
            keys=[],
        )
    question.keys = [*question.keys, key]
    question.launch_id, question.route = run.launch_id, plan.route
    question.has_dialog, question.dialog_seen = plan.route is Route.REPLY, False
    question.takes_prompt = plan.route is Route.MESSAGE
    if question is not earlier:
        question.run = run
        lifecycle.announce(uow, uow.add(question))
    return question


def latest(uow: UnitOfWork, run: Run) -> Question | None:
    return next(reversed(lifecycle.of_run(uow, run.id, IS_PLAN)), None)


def _stands_for(earlier: Question, text: str) -> bool:
    if earlier.allows and earlier.message_id and earlier.delivery is Delivery.SENT:
        return True  # it was told to start, and must leave its plan mode to do so
    unheard = earlier.state is QuestionState.OPEN or earlier.delivery is Delivery.PENDING
    return unheard and earlier.detail == text


def _shown(text: str) -> str:
    if (extra := len(text) - LONGEST_PLAN) > 0:
        return f"{text[:LONGEST_PLAN]}\n\n[and {extra:,} more characters]"
    return text.strip() or _NO_TEXT


def in_words(question: Question) -> str:
    if question.allows:
        return "I approve your plan. Carry it out now."
    return f"{_SENT_BACK}\n\n{question.reason or 'Ask me what should change.'}"
