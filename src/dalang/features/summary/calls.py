"""Everything that waits for a person."""

from collections.abc import Iterator

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from dalang.core.tables import unindexed
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.questions.models import Question, QuestionState
from dalang.features.runs.models import Run, RunKind, RunStatus
from dalang.features.scheduler.backlog import IN_BACKLOG, on_autopilot
from dalang.features.scheduler.models import Refusal
from dalang.features.summary.schemas import Call, Need
from dalang.features.tasks.models import Dependency, Stage, Task
from dalang.features.usage.models import Brake, LimitedRun
from dalang.features.worktrees.models import Worktree

_MOST = 200
_LONGEST_DETAIL = 300
_AT_WORK = (RunStatus.STARTING, RunStatus.WORKING, RunStatus.WAITING)


def list_calls(uow: UnitOfWork, projects: list[str]) -> list[Call]:
    kinds = (_questions, _stopped, _unlanded, _dead_ends, _unstartable)
    calls = [call for kind in kinds for call in kind(uow, projects)]
    for call in calls:
        call.detail = " ".join(call.detail.split())[:_LONGEST_DETAIL]
        call.holds_up = _followers(uow, call.task_id) if call.task_id else 0
    return sorted(calls, key=lambda call: -call.holds_up)


def _call(need: Need, about: Task | Question, detail: str | None) -> Call:
    return Call(
        need=need,
        project_id=about.project_id,
        task_id=about.id if isinstance(about, Task) else about.task_id,
        run_id=about.run_id,
        title=about.title,
        detail=detail or "",
    )


def _questions(uow: UnitOfWork, projects: list[str]) -> Iterator[Call]:
    query = sa.select(Question).join(Run).where(Run.project_id.in_(projects))
    query = query.where(Question.state == QuestionState.OPEN).order_by(Question.created_at)
    for question in uow.session.scalars(query.limit(_MOST)):
        yield _call("question", question, question.text)


def _tasks(projects: list[str], *stages: Stage) -> sa.Select[Task]:
    mine = (Task.project_id.in_(projects), Task.deleted_at.is_(None))
    query = sa.select(Task).where(*mine).limit(_MOST)
    return query.where(Task.stage.in_(stages)) if stages else query


def _stopped(uow: UnitOfWork, projects: list[str]) -> Iterator[Call]:
    for task in uow.session.scalars(_tasks(projects, Stage.PLANNING, Stage.EXECUTING)):
        run = task.run
        has_failed = run is not None and run.status in (RunStatus.FAILED, RunStatus.EXITED)
        if task.attempt_of and (has_failed or task.problem):
            continue  # the others go on, and the ranking tells of it
        if task.problem:
            yield _call("failed", task, task.problem)
        elif task.attempts and task.attempts["state"] == "ranked":
            yield _call("pick", task, "Its attempts have ended, and none has landed.")
        elif run is None or task.finish_request:
            continue
        elif brake := uow.session.get(Brake, run.id):
            yield _call("paused", task, brake.reason)
        elif has_failed:
            yield _call("failed", task, run.detail or "Its run ended unfinished.")
        elif run.kind is RunKind.SPECIALIST:
            continue  # to be idle is its usual state
        elif run.status is RunStatus.IDLE and not uow.session.get(LimitedRun, run.id):
            yield _call("idle", task, run.detail or run.last_message)


def _unlanded(uow: UnitOfWork, projects: list[str]) -> Iterator[Call]:
    on_disk = sa.select(Worktree.task_id).where(Worktree.on_disk)
    done = _tasks(projects).where(Task.id.in_(on_disk), Task.attempt_of.is_(None))
    done = done.where(unindexed(Task.stage) == Stage.DONE)  # as most tasks are
    for task in uow.session.scalars(done):
        landing = task.landing
        if task.finish_request or (task.run and task.run.status in _AT_WORK):
            continue
        if task.problem:
            yield _call("failed", task, task.problem)
        elif landing is None:
            if not task.no_changes:
                yield _call("review", task, "It is done, and waits to be landed.")
        elif landing["state"] in ("waiting", "failed", "conflict") and not landing.get("repairing"):
            yield _call("refused", task, _gist(landing["reason"] or ""))


def _gist(reason: str) -> str:
    """The cause, and of the output under it only the last line, where test runners sum up."""
    cause, *printed = reason.strip().splitlines() or [""]
    return f"{cause} … {printed[-1]}" if len(printed) > 1 else reason


def _dead_ends(uow: UnitOfWork, projects: list[str]) -> Iterator[Call]:
    """Tasks that others wait for, and that nothing will bring to the base branch."""
    later = aliased(Task)
    is_awaited = sa.exists().where(
        Dependency.needs_id == Task.id,
        Dependency.task_id == later.id,
        later.stage == Stage.BACKLOG,
        later.deleted_at.is_(None),
    )
    for task in uow.session.scalars(_tasks(projects, Stage.CANCELLED).where(is_awaited)):
        yield _call("blocked", task, "It was cancelled. Start it again, or delete it.")
    reverted = _tasks(projects, Stage.DONE).where(Task.landing_state == "reverted", is_awaited)
    for task in uow.session.scalars(reverted):
        yield _call("blocked", task, "It was reverted. Land it again, or delete it.")


def _unstartable(uow: UnitOfWork, projects: list[str]) -> Iterator[Call]:
    """One task for each of autopilot's reasons, such as a CLI that is logged out."""
    piloted = [project.id for project in on_autopilot(uow) if project.id in projects]
    refused = _tasks(piloted, Stage.BACKLOG).join(Refusal).where(IN_BACKLOG)
    reasons = {
        (task.project_id, uow.session.get_one(Refusal, task.id).reason): task
        for task in uow.session.scalars(refused)
        # Work that is yet to land has a call of its own, if it needs one.
        if all(needed.is_landed or not needed.started_at for needed in task.needs)
    }
    for (_, reason), task in reasons.items():
        yield _call("blocked", task, reason)


def _followers(uow: UnitOfWork, task_id: str) -> int:
    def waiting_for(needed: sa.ColumnElement[str] | str) -> sa.Select[str]:
        unstarted = sa.and_(Task.id == Dependency.task_id, Task.stage == Stage.BACKLOG)
        return sa.select(Dependency.task_id).where(Dependency.needs_id == needed, unstarted)

    following = waiting_for(task_id).cte(recursive=True)
    following = following.union(waiting_for(following.c.task_id))
    return uow.session.scalar(sa.select(sa.func.count()).select_from(following)) or 0
