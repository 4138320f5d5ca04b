from dalang.features.tasks.events import TaskEvent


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
