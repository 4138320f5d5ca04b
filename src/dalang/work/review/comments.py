"""Storing comments, and sending the drafts to the agent as one message."""

from functools import cache

import sqlalchemy as sa

from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, TooLarge
from dalang.core.tables import find
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.messages.api import LONGEST_MESSAGE, MessageOut, send_message, send_or_follow_up
from dalang.runs.runs.api import Cause, Process, RunKind, get_run, relaunch
from dalang.work.review.events import CommentChanged, ReviewSent
from dalang.work.review.lines import lines_of, locate
from dalang.work.review.models import Comment, Side
from dalang.work.review.schemas import CommentOut, NewComment, PlacedComment, Sending
from dalang.work.tasks.api import Task, TaskAction, get_task, require, task_diff

MOST_COMMENTS = 500
_OPENING = "I have reviewed your changes. Deal with each comment, then end your turn."


def add_comment(uow: UnitOfWork, actor: Actor, task_id: str, new: NewComment) -> CommentOut:
    actor.require(Capability.TASKS_WRITE)
    task = get_task(uow, task_id)
    if task.worktree is None:
        raise Conflict(f"Task {task.id} has not started, so it has no changes.", code="not_started")
    if room_for_comments(uow, task.id) <= 0:
        raise Conflict(f"Task {task.id} already has {MOST_COMMENTS} comments. Delete some.")
    comment = Comment(task_id=task.id, author=str(actor), created_at=uow.now, **new.model_dump())
    return _announce(uow, actor, task, uow.add(comment))


def room_for_comments(uow: UnitOfWork, task_id: str) -> int:
    return MOST_COMMENTS - uow.count(Comment, Comment.task_id == task_id)


def edit_comment(
    uow: UnitOfWork, actor: Actor, task_id: str, comment_id: str, text: str
) -> CommentOut:
    task, comment = _changeable(uow, task_id, comment_id)
    if comment.sent:
        raise Conflict(f"Comment {comment.id} has been sent. Add another one instead.")
    comment.text = text
    return _announce(uow, actor, task, comment)


def delete_comment(uow: UnitOfWork, actor: Actor, task_id: str, comment_id: str) -> None:
    task, comment = _changeable(uow, task_id, comment_id)
    _announce(uow, actor, task, comment)
    uow.session.delete(comment)


async def list_comments(app: App, actor: Actor, task_id: str) -> list[PlacedComment]:
    comments = await app.db.read(lambda uow: _comments(uow, get_task(uow, task_id).id))
    if not comments:
        return []
    patches = {file.path: file.patch for file in (await task_diff(app, actor, task_id)).files}

    @cache
    def lines(path: str, side: Side) -> dict[int, str]:
        return lines_of(patches.get(path) or "", side)

    def place(comment: Comment) -> PlacedComment:
        line = locate(lines(comment.path, comment.side), comment.line, comment.quote)
        stored = CommentOut.model_validate(comment).model_dump()
        return PlacedComment(**stored, current_line=line, outdated=line is None)

    return [place(comment) for comment in comments]


async def send_comments(app: App, actor: Actor, task_id: str, how: Sending) -> MessageOut:
    places = {c.id: c.current_line for c in await list_comments(app, actor, task_id)}
    return await app.db.write(_send, actor, task_id, how, places)


def _send(
    uow: UnitOfWork, actor: Actor, task_id: str, how: Sending, places: dict[str, int | None]
) -> MessageOut:
    task = get_task(uow, task_id)
    drafts = [comment for comment in _comments(uow, task.id) if not comment.sent]
    if not drafts:
        raise Conflict(f"Task {task.id} has no unsent comments.", code="nothing_to_send")
    require(uow, task, TaskAction.SEND_COMMENTS)
    run = get_run(uow, str(task.run_id))
    worded = [_word(comment, places.get(comment.id, comment.line)) for comment in drafts]
    text = "\n\n".join(filter(None, [_OPENING, how.note.strip(), *worded]))
    if len(text) > LONGEST_MESSAGE:
        raise TooLarge(f"The comments come to over {LONGEST_MESSAGE:,} characters. Shorten some.")
    send = send_or_follow_up if how.resume else send_message
    if how.resume and run.kind is RunKind.SPECIALIST and run.process is Process.ENDED:
        actor.require(Capability.RUNS_SPAWN)
        relaunch(uow, actor, run, Cause.MESSAGE)
    message = send(uow, actor, run.id, text)
    for comment in drafts:
        comment.message_id = message.id
    uow.record(ReviewSent(message_id=message.id, comments=len(drafts), **task.subjects()), actor)
    return message


def _word(comment: Comment, line: int | None) -> str:
    place = f"{' '.join(comment.path.splitlines())}:{line or comment.line}"
    if comment.side is Side.OLD:
        place += " (before your change)"
    elif line is None:
        place += " (this line has changed since)"
    kind, _, name = comment.author.partition(":")
    credit = f"From the reviewer {name}: " if kind == "agent" else ""
    return f"{place}\n> {comment.quote}\n{credit}{comment.text}"


def _comments(uow: UnitOfWork, task_id: str) -> list[Comment]:
    order = (Comment.path, Comment.line, Comment.created_at)
    query = sa.select(Comment).where(Comment.task_id == task_id).order_by(*order)
    return list(uow.session.scalars(query))


def _changeable(uow: UnitOfWork, task_id: str, comment_id: str) -> tuple[Task, Comment]:
    task = get_task(uow, task_id)
    return task, find(uow.session, Comment, comment_id, Comment.task_id == task.id)


def _announce(uow: UnitOfWork, actor: Actor, task: Task, comment: Comment) -> CommentOut:
    uow.record(CommentChanged(comment_id=comment.id, **task.subjects()), actor)
    return CommentOut.model_validate(comment)
