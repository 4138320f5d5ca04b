"""Another agent reads a task's diff, and its findings become draft comments."""

import asyncio
import json
from pathlib import Path
from typing import Annotated, Literal

import sqlalchemy as sa
from pydantic import BaseModel

from dalang.base.notifications.api import Level, notify
from dalang.base.prompts.api import load_prompts
from dalang.core.actors import SYSTEM, Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.core.validation import ANY_CASE, TEXT
from dalang.runs.runs.api import list_agents, oneshot, paused
from dalang.work.review.comments import add_comment, room_for_comments
from dalang.work.review.events import AgentReviewChanged
from dalang.work.review.lines import lines_of
from dalang.work.review.models import AgentReview, ReviewState, Side
from dalang.work.review.requests import announce
from dalang.work.review.schemas import LONGEST_COMMENT, NewComment
from dalang.work.scheduler.api import project_hold
from dalang.work.tasks.api import DiffOut, Task, as_text, task_diff

MOST_FINDINGS = 30
_AT_ONCE, _TIMEOUT = 2, 900
_LONGEST_DIFF = 200_000


class Finding(BaseModel):
    path: Annotated[str, TEXT]
    line: int
    severity: Annotated[Literal["minor", "major", "critical"], ANY_CASE]
    text: Annotated[str, TEXT]


class Findings(BaseModel):
    summary: Annotated[str, TEXT]
    findings: list[Finding]


def _turns(_app: App) -> asyncio.Semaphore:
    return asyncio.Semaphore(_AT_ONCE)


def _due(uow: UnitOfWork, review_id: str) -> tuple[AgentReview, Task] | None:
    review = uow.session.get_one(AgentReview, review_id)
    task = uow.session.get_one(Task, review.task_id)
    must_wait = review.automatic and (paused(uow.settings) or project_hold(uow, task.project))
    return (review, task) if review.state is ReviewState.PENDING and not must_wait else None


async def _review(app: App, review_id: str) -> None:
    async with app.resource(_turns):
        if (due := await app.db.read(_due, review_id)) is None:
            return
        review, task = due
        try:
            changes = await task_diff(app, SYSTEM, task.id)
            if not changes.files:
                await app.db.write(_end, review.id, ReviewState.DONE, "It changed nothing.")
                return
            agent = review.agent or await _other_agent(app, task)
            shot = await _shot(app, review, task, agent, changes)
            found = await oneshot.ask_for(app, shot, Findings)
            await app.db.write(_record, review.id, agent, found, changes)
        except Unavailable:
            raise
        except DalangError as error:
            await app.db.write(_end, review.id, ReviewState.FAILED, error.message)


async def _other_agent(app: App, task: Task) -> str:
    """A command agent is never guessed at: it may not be able to review, and it could write."""
    own_name, own_kind = (task.run.agent, task.run.agent_kind) if task.run else (None, None)
    for agent in await list_agents(app, wait=True):
        is_other = agent.name != own_name if agent.kind == "acp" else agent.kind != own_kind
        if is_other and agent.kind != "command" and not agent.problem:
            return agent.name
    raise Conflict(
        "No other agent CLI is ready to review it. Name an agent, which may be the same one with "
        f"another model: dalang review start {task.id} --agent A --model M"
    )


async def _shot(
    app: App, review: AgentReview, task: Task, agent: str, changes: DiffOut
) -> oneshot.OneShot:
    folder = task.worktree.path(app.home) if task.worktree else None
    prompt = (await load_prompts(task.project)).render(
        "review/agent",
        task=json.dumps({"title": task.title, **task.payload}, indent=1, ensure_ascii=False),
        diff=as_text(changes, _LONGEST_DIFF),
        most_findings=MOST_FINDINGS,
    )
    return oneshot.OneShot(
        purpose="review",
        prompt=prompt,
        timeout=_TIMEOUT,
        agent=agent,
        model=review.model,
        effort=review.effort,
        readable=folder if folder and folder.is_dir() else Path(task.project.path),
        subjects=task.subjects(),
    )


def _record(uow: UnitOfWork, review_id: str, agent: str, found: Findings, changes: DiffOut) -> None:
    review = uow.session.get_one(AgentReview, review_id)
    author = Actor("agent", review.id, agent, frozenset({Capability.TASKS_WRITE}))
    shown = {file.path: lines_of(file.patch or "", Side.NEW) for file in changes.files}
    shown, summary = {path: lines for path, lines in shown.items() if lines}, [found.summary]
    room = room_for_comments(uow, review.task_id)
    for finding in found.findings[:MOST_FINDINGS]:
        named = finding.path.removeprefix("./")
        text = f"{finding.severity.capitalize()}: {finding.text}"
        if review.comments >= room:
            summary.append(f"{named}:{finding.line}: {text}")
            continue
        # One about another file is a comment too, so that it reaches the agent and holds a landing.
        path = named if named in shown else next(iter(shown), changes.files[0].path)
        lines = shown.get(path, {1: ""})
        line = min(lines, key=lambda number: abs(number - finding.line))
        if path != named:
            text = f"About {named}:{finding.line}. {text}"
        elif line != finding.line:
            text = f"About line {finding.line}. {text}"
        new = NewComment(path=path, line=line, quote=lines[line], text=text[:LONGEST_COMMENT])
        add_comment(uow, author, review.task_id, new)
        review.comments += 1
    if (more := len(found.findings) - MOST_FINDINGS) > 0:
        summary.append(f"Its last {more:,} findings are left out: a review keeps {MOST_FINDINGS}.")
    review.agent = agent
    _end(uow, review.id, ReviewState.DONE, "\n\n".join(summary), has_news=bool(found.findings))


def _end(
    uow: UnitOfWork, review_id: str, state: ReviewState, summary: str, *, has_news: bool = False
) -> None:
    review = uow.session.get_one(AgentReview, review_id)
    review.state, review.summary = state, summary
    changed = announce(uow, review)
    if has_news or state is ReviewState.FAILED:
        news = f"{review.agent} found faults in" if has_news else "Could not review"
        title = f"{news}: {uow.session.get_one(Task, review.task_id).title}"
        notify(uow, f"review:{review.id}", Level.WARNING, title, summary[:500], about=changed)


RECONCILER = Reconciler(
    "agent reviews",
    lambda uow: uow.session.scalars(
        sa.select(AgentReview.id).where(AgentReview.state == ReviewState.PENDING)
    ),
    _review,
    [wake_on(AgentReviewChanged, lambda event: event.review_id)],
)
