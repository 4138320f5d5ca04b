from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from dalang.agents.signals import Choice, QuestionPart, Route
from dalang.base.projects.api import project_key
from dalang.core.tables import Identified
from dalang.runs.questions.answers import Decision, Verdict
from dalang.runs.runs.api import Run


class QuestionKind(StrEnum):
    QUESTION = "question"
    PERMISSION = "permission"
    PLAN = "plan"
    DIALOG = "dialog"  # something unforeseen in the terminal, which can only be answered there


class QuestionState(StrEnum):
    OPEN = "open"
    ANSWERED = "answered"
    CLOSED = "closed"  # with no answer that we know of


class AnsweredIn(StrEnum):
    INBOX = "inbox"
    TERMINAL = "terminal"
    RULE = "rule"


class Delivery(StrEnum):
    PENDING = "pending"
    SENT = "sent"  # handed over, with no sign yet that the agent has acted on it
    DELIVERED = "delivered"
    FAILED = "failed"


class Question(Identified):
    __tablename__ = "questions"

    run_id: Mapped[str] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    kind: Mapped[QuestionKind]
    stored_parts: Mapped[list[dict[str, Any]]]
    detail: Mapped[str] = mapped_column(default="")
    tool: Mapped[str] = mapped_column(default="")
    subject: Mapped[str] = mapped_column(default="")
    #: What a permission rule must equal to cover this request.
    scope: Mapped[str] = mapped_column(default="")
    fingerprint: Mapped[str] = mapped_column(default="")
    created_at: Mapped[datetime]

    # Who is asking. These change when the agent asks the same again.
    launch_id: Mapped[str]
    #: Of the calls that asked, so that one that reconnects finds its question.
    keys: Mapped[list[str]] = mapped_column(default=list)
    route: Mapped[Route]
    #: A dialog of the CLI goes with it, and has the keyboard.
    has_dialog: Mapped[bool]
    dialog_seen: Mapped[bool] = mapped_column(default=False)
    #: The CLI printed it and went on, so the terminal's way to answer is the next prompt.
    takes_prompt: Mapped[bool] = mapped_column(default=False)
    from_subagent: Mapped[bool] = mapped_column(default=False)

    state: Mapped[QuestionState] = mapped_column(index=True, default=QuestionState.OPEN)
    answers: Mapped[list[str]] = mapped_column(default=list)
    #: Why it was denied or closed, or why its answer did not arrive.
    reason: Mapped[str | None]
    answered_by: Mapped[str | None]
    answered_in: Mapped[AnsweredIn | None]
    closed_at: Mapped[datetime | None]
    delivery: Mapped[Delivery | None] = mapped_column(index=True)
    message_id: Mapped[str | None] = mapped_column(index=True)

    # Not joined: every hook asks for these, finds none as a rule, and has the run at hand.
    run: Mapped[Run] = relationship(lazy="immediate")

    @property
    def project_id(self) -> str:
        return self.run.project_id

    @property
    def task_id(self) -> str | None:
        return self.run.task_id

    @property
    def title(self) -> str:
        return self.run.title

    @property
    def parts(self) -> tuple[QuestionPart, ...]:
        return tuple(
            QuestionPart(**{**part, "choices": tuple(Choice(**one) for one in part["choices"])})
            for part in self.stored_parts
        )

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts)

    @property
    def choices(self) -> list[str]:
        return [choice.label for choice in self.parts[0].choices]

    @property
    def answer(self) -> str | None:
        return "\n".join(self.answers) or None

    @property
    def allows(self) -> bool:
        if self.kind is QuestionKind.PLAN:
            return self.answer == Verdict.APPROVE
        is_permission = self.kind is QuestionKind.PERMISSION
        return is_permission and self.answer in (Decision.ALLOW, Decision.ALWAYS)

    @property
    def is_orphan(self) -> bool:
        """The process that asked has died."""
        return self.launch_id != self.run.launch_id


class Rule(Identified):
    """An "always for this project": the server allows the same request without asking."""

    __tablename__ = "permission_rules"
    __table_args__ = (UniqueConstraint("project_id", "scope"),)

    project_id: Mapped[str] = project_key()
    scope: Mapped[str]
    tool: Mapped[str]
    subject: Mapped[str]
    created_by: Mapped[str]
    created_at: Mapped[datetime]
