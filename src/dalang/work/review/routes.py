from dalang.core.access import allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.runs.messages.api import MessageOut
from dalang.runs.runs.api import ModelChoice
from dalang.work.review import comments, editing, requests, seen
from dalang.work.review.schemas import (
    AgentReviewOut,
    CommentOut,
    CommentText,
    Seen,
    SeenOut,
    Sending,
)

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


router.serve("GET /comments", comments.list_comments, description="By file and line.")
router.serve("POST /comments", comments.add_comment, status_code=201)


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


router.serve("DELETE /comments/{comment_id}", comments.delete_comment, status_code=204)
router.serve(
    "GET /file",
    editing.open_file,
    name="open_task_file",
    access=needs(Capability.IDE_READ),
    description="A text file of its worktree, to edit.",
)
router.serve(
    "PUT /file",
    editing.save_file,
    name="save_task_file",
    access=needs(Capability.IDE_READ, Capability.RUNS_SPAWN),
    description="Refused with `file_changed` if the file is no longer that `version`.",
)
router.serve("GET /seen", seen.last_seen, name="get_last_seen")


@router.put("/seen")
async def mark_seen(task_id: str, what: Seen, app: CurrentApp, actor: CurrentActor) -> SeenOut:
    return await seen.mark_seen(app, actor, task_id, what.tree)


router.serve(
    "GET /unseen",
    seen.unseen_changes,
    name="get_unseen_changes",
    description="The changes since the caller last marked them seen; all of them if they never "
    "did.",
)
router.serve(
    "GET /reviews",
    requests.list_reviews,
    name="list_agent_reviews",
    description="The latest 20, newest first.",
)


@router.post("/reviews", status_code=202)
@allow(needs(Capability.TASKS_WRITE, Capability.RUNS_SPAWN))
async def request_agent_review(
    task_id: str, app: CurrentApp, actor: CurrentActor, choice: ModelChoice | None = None
) -> AgentReviewOut:
    """Have another agent review it. Its findings become draft comments."""
    return await app.db.write(requests.request_review, actor, task_id, choice or ModelChoice())


project_router.serve("GET /reviewer", requests.show_reviewer, name="get_reviewer")
project_router.serve("PUT /reviewer", requests.change_reviewer, name="put_reviewer")
