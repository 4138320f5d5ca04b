from dalang.core.events import Event
from dalang.runs.questions.models import AnsweredIn, Delivery, QuestionKind
from dalang.runs.runs.api import RunEvent


class QuestionEvent(RunEvent):
    question_id: str


class QuestionOpened(QuestionEvent):
    """A person is needed. A request that a rule allows at once is never opened."""

    type = "question.opened"
    kind: QuestionKind
    text: str


class QuestionAnswered(QuestionEvent):
    type = "question.answered"
    answered_in: AnsweredIn


class QuestionClosed(QuestionEvent):
    """It needs no answer any more, and we know of none."""

    type = "question.closed"
    reason: str


class DeliveryChanged(QuestionEvent):
    """The answer got further on its way to the agent, or is to take another way."""

    type = "question.delivery_changed"
    delivery: Delivery


class RuleAdded(Event):
    type = "permission_rule.added"
    rule_id: str


class RuleRemoved(Event):
    type = "permission_rule.removed"
    rule_id: str
