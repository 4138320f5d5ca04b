from dalang.core.access import allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.runs.messages.schemas import MessageOut
from dalang.runs.runs.choices import ModelChoice
from dalang.work.review import comments, requests, seen
from dalang.work.review.schemas import (
    AgentReviewOut,
    CommentOut,
    CommentText,
    NewComment,
    PlacedComment,
    ReviewerChange,
    ReviewerOut,
    Seen,
    SeenOut,
    Sending,
)
from dalang.work.tasks.schemas import DiffOut

router = Router(
    prefix="/tasks/{task_id}",
    tags=["review"],
    access=by_method(Capability.TASKS_READ, Capability.TASKS_WRITE),
)
project_router = Router(
    prefix="/projects/{project_id}",
    tags=["review"],
    access=by_method(Capability.PROJECTS_READ, Capability.PROJECTS_WRITE),
)


@router.get("/comments")
async def list_comments(task_id: str, app: CurrentApp, actor: CurrentActor) -> list[PlacedComment]:
    """By file and line."""
    return await comments.list_comments(app, actor, task_id)


@router.post("/comments", status_code=201)
async def add_comment(
    task_id: str, new: NewComment, app: CurrentApp, actor: CurrentActor
) -> CommentOut:
    return await app.db.write(comments.add_comment, actor, task_id, new)


@router.post("/comments/send", status_code=202)
@allow(needs(Capability.TASKS_READ, Capability.TASKS_WRITE, Capability.RUNS_WRITE))
async def send_comments(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: Sending | None = None
) -> MessageOut:
    """Every unsent comment, as one message. It wakes a parked run."""
    return await comments.send_comments(app, actor, task_id, how or Sending())


@router.patch("/comments/{comment_id}")
async def edit_comment(
    task_id: str, comment_id: str, change: CommentText, app: CurrentApp, actor: CurrentActor
) -> CommentOut:
    return await app.db.write(comments.edit_comment, actor, task_id, comment_id, change.text)


@router.delete("/comments/{comment_id}", status_code=204)
async def delete_comment(
    task_id: str, comment_id: str, app: CurrentApp, actor: CurrentActor
) -> None:
    await app.db.write(comments.delete_comment, actor, task_id, comment_id)


@router.get("/seen")
async def get_last_seen(task_id: str, app: CurrentApp, actor: CurrentActor) -> SeenOut | None:
    return await app.db.read(seen.last_seen, actor, task_id)


@router.put("/seen")
async def mark_seen(task_id: str, what: Seen, app: CurrentApp, actor: CurrentActor) -> SeenOut:
    return await seen.mark_seen(app, actor, task_id, what.tree)


@router.get("/unseen")
async def get_unseen_changes(task_id: str, app: CurrentApp, actor: CurrentActor) -> DiffOut:
    """The changes since the caller last marked them seen; all of them if they never did."""
    return await seen.unseen_changes(app, actor, task_id)


@router.get("/reviews")
async def list_agent_reviews(
    task_id: str, app: CurrentApp, actor: CurrentActor
) -> list[AgentReviewOut]:
    """The latest 20, newest first."""
    return await app.db.read(requests.list_reviews, actor, task_id)


@router.post("/reviews", status_code=202)
@allow(needs(Capability.TASKS_WRITE, Capability.RUNS_SPAWN))
async def request_agent_review(
    task_id: str, app: CurrentApp, actor: CurrentActor, choice: ModelChoice | None = None
) -> AgentReviewOut:
    """Have another agent review it. Its findings become draft comments."""
    return await app.db.write(requests.request_review, actor, task_id, choice or ModelChoice())


@project_router.get("/reviewer")
async def get_reviewer(project_id: str, app: CurrentApp, actor: CurrentActor) -> ReviewerOut:
    return await app.db.read(requests.show_reviewer, actor, project_id)


@project_router.put("/reviewer")
async def put_reviewer(
    project_id: str, change: ReviewerChange, app: CurrentApp, actor: CurrentActor
) -> ReviewerOut:
    return await app.db.write(requests.change_reviewer, actor, project_id, change)
