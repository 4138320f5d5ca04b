"""What other features may use of this one."""

from dalang.runs.questions import intake, lifecycle, plans
from dalang.runs.questions.answers import Decision
from dalang.runs.questions.events import (
    QuestionAnswered,
    QuestionClosed,
    QuestionEvent,
    QuestionOpened,
)
from dalang.runs.questions.lifecycle import IS_OPEN, in_dialogs
from dalang.runs.questions.models import AnsweredIn, Delivery, Question, QuestionKind, QuestionState
from dalang.runs.questions.schemas import Answer, Ask, QuestionOut
from dalang.runs.questions.service import notice_terminal_answer, store_answer
