"""Work does not land by itself during its review, or before its comments are dealt with."""

import sqlalchemy as sa

from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import MessageState
from dalang.work.landing.api import Hold, look_at, under_way
from dalang.work.review.events import AgentReviewChanged, CommentChanged, ReviewSent
from dalang.work.review.models import AgentReview, Comment, ReviewState
from dalang.work.tasks.api import Task

_ARRIVED = (MessageState.SENT, MessageState.DELIVERED)


def hold(uow: UnitOfWork, task: Task) -> Hold | None:
    reviews = sa.select(AgentReview).filter_by(task_id=task.id)
    review = uow.session.scalar(reviews.order_by(AgentReview.created_at.desc()).limit(1))
    comments = uow.session.scalars(sa.select(Comment).filter_by(task_id=task.id)).all()
    anyway = f"land it as it is: dalang task land {task.id}"
    if review and review.state is ReviewState.PENDING:
        return Hold("It waits for its review.")
    if not all(comment.sent for comment in comments):
        reason = f"Its review has unsent comments. Send or delete them, or {anyway}"
        return Hold(reason, needs_person=True)
    is_at_work = task.is_busy or task.finish_request is not None
    if comments and (is_at_work or any(each.delivery not in _ARRIVED for each in comments)):
        return Hold("Its agent is dealing with the review's comments.")
    if review and review.state is ReviewState.FAILED:
        return Hold(f"Its review failed. Start another, or {anyway}", needs_person=True)
    return None


def on_change(uow: UnitOfWork, event: AgentReviewChanged | CommentChanged | ReviewSent) -> None:
    if (landing := under_way(uow, event.task_id)) and landing.is_unattended:
        look_at(uow, landing)
