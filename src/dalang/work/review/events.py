from dalang.core.events import Event
from dalang.work.review.models import ReviewState
from dalang.work.tasks.api import TaskEvent


class CommentChanged(TaskEvent):
    """It was added, edited or deleted."""

    type = "review.comment_changed"
    comment_id: str


class ReviewSent(TaskEvent):
    type = "review.sent"
    message_id: str
    comments: int


class ChangesSeen(TaskEvent):
    type = "review.seen"


class AgentReviewChanged(TaskEvent):
    type = "review.agent_review_changed"
    review_id: str
    state: ReviewState


class ReviewerChanged(Event):
    type = "project.reviewer_changed"
