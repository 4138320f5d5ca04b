"""Asking for another agent's review: by hand, or for every task of a project."""

import sqlalchemy as sa

from dalang.base.projects.api import get_project
from dalang.core.actors import SYSTEM, Actor, Capability
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import ModelChoice, choose_adapter
from dalang.work.review.events import AgentReviewChanged, ReviewerChanged
from dalang.work.review.models import AgentReview, Reviewer, ReviewState
from dalang.work.review.schemas import AgentReviewOut, ReviewerChange, ReviewerOut
from dalang.work.tasks.api import Task, TaskAction, TaskFinished, get_task, require

_LISTED = 20


def request_review(
    uow: UnitOfWork, actor: Actor, task_id: str, choice: ModelChoice
) -> AgentReviewOut:
    """Asking while one is under way gives that one."""
    task = get_task(uow, task_id)
    require(uow, task, TaskAction.REVIEW)
    if choice.agent:
        choose_adapter(uow.settings, choice.agent)
    return AgentReviewOut.model_validate(_add(uow, actor, task, choice))


def on_finished(uow: UnitOfWork, finished: TaskFinished) -> None:
    reviewer = uow.session.get(Reviewer, finished.project_id)
    task = uow.session.get_one(Task, finished.task_id)
    if finished.first_by_agent and reviewer and reviewer.enabled and not task.attempt_of:
        _add(uow, SYSTEM, task, ModelChoice())


def _add(uow: UnitOfWork, actor: Actor, task: Task, choice: ModelChoice) -> AgentReview:
    reviewer = uow.session.get(Reviewer, task.project_id)
    is_named = any(choice.model_dump().values())
    who = choice if is_named or reviewer is None else reviewer
    under_way = sa.select(AgentReview).filter_by(task_id=task.id, state=ReviewState.PENDING)
    review = uow.session.scalar(under_way) or AgentReview(
        task_id=task.id, agent=who.agent, model=who.model, effort=who.effort, created_at=uow.now
    )
    review.automatic = actor is SYSTEM
    announce(uow, uow.add(review), actor)
    return review


def announce(uow: UnitOfWork, review: AgentReview, by: Actor = SYSTEM) -> AgentReviewChanged:
    subjects = uow.session.get_one(Task, review.task_id).subjects()
    changed = AgentReviewChanged(review_id=review.id, state=review.state, **subjects)
    uow.record(changed, by)
    return changed


def list_reviews(uow: UnitOfWork, task_id: str) -> list[AgentReviewOut]:
    query = sa.select(AgentReview).where(AgentReview.task_id == get_task(uow, task_id).id)
    newest = query.order_by(AgentReview.created_at.desc()).limit(_LISTED)
    return [AgentReviewOut.model_validate(review) for review in uow.session.scalars(newest)]


def show_reviewer(uow: UnitOfWork, project_id: str) -> ReviewerOut:
    reviewer = uow.session.get(Reviewer, get_project(uow, project_id).id)
    return ReviewerOut.model_validate(reviewer) if reviewer else ReviewerOut()


def change_reviewer(
    uow: UnitOfWork, actor: Actor, project_id: str, change: ReviewerChange
) -> ReviewerOut:
    actor.require(Capability.PROJECTS_WRITE, *([Capability.RUNS_SPAWN] if change.enabled else []))
    project = get_project(uow, project_id)
    if change.agent:
        choose_adapter(uow.settings, change.agent)
    reviewer = uow.session.merge(Reviewer(project_id=project.id, **change.model_dump()))
    uow.record(ReviewerChanged(project_id=project.id), actor)
    return ReviewerOut.model_validate(reviewer)
