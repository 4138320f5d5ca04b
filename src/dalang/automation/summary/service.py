"""What landed, what it cost, and what needs a person."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from dalang.automation.lead.api import Decision, Result
from dalang.automation.summary.schemas import Landed, Summary
from dalang.core.actors import Actor, Capability
from dalang.core.unit_of_work import Paging, UnitOfWork
from dalang.runs.runs.api import Run, RunStatus
from dalang.work.inbox.api import list_calls, list_ready, projects_meant
from dalang.work.landing.api import STANDS, Landing
from dalang.work.tasks.api import Stage, Task
from dalang.work.usage.api import Cost, cost_of_period, cost_of_tasks, in_words


def summarise(uow: UnitOfWork, actor: Actor, project: str | None, span: timedelta) -> Summary:
    actor.require(Capability.TASKS_READ, Capability.RUNS_READ)
    since, projects = uow.now - span, projects_meant(uow, project)
    landed, chosen = uow.page(_landed(projects, since), Paging()), projects[0] if project else None
    cost, calls = cost_of_period(uow, since, project_id=chosen), list_calls(uow, projects)
    ready, theirs = list_ready(uow, projects), _with_their_attempts(_landed(projects, since))
    landed_cost = cost_of_tasks(uow, theirs)
    other_cost = cost_of_period(uow, since, project_id=chosen, but_for=theirs)
    return Summary(
        since=since,
        headline=_headline(landed.total, landed_cost, other_cost, len(ready), len(calls)),
        landed=[_row(landing) for landing in reversed(landed.items)],
        landed_count=landed.total,
        cost=cost,
        landed_cost=landed_cost,
        ready=ready,
        needs_you=calls,
        decisions=uow.count(
            Decision,
            Decision.project_id.in_(projects),
            Decision.created_at >= since,
            Decision.result == Result.DECIDED,
        ),
        working=uow.count(Run, Run.project_id.in_(projects), Run.status == RunStatus.WORKING),
        backlog=uow.count(
            Task,
            Task.project_id.in_(projects),
            Task.stage == Stage.BACKLOG,
            Task.deleted_at.is_(None),
        ),
    )


def _headline(landed: int, landed_cost: Cost, other_cost: Cost, ready: int, calls: int) -> str:
    parts = ["1 task landed" if landed == 1 else f"{landed} tasks landed"]
    if landed_cost.is_priced:
        parts[0] += f" for an estimated {in_words(landed_cost)}"
    if other_cost.is_priced:
        parts.append(f"other work cost an estimated {in_words(other_cost)}")
    if ready:
        parts.append(f"{ready} {'is' if ready == 1 else 'are'} ready to land")
    needs = {0: "nothing needs", 1: "1 thing needs"}.get(calls, f"{calls} things need")
    return "; ".join([*parts, f"{needs} you."])


def _with_their_attempts(landings: sa.Select[Landing]) -> sa.CompoundSelect[str]:
    """The ids of these landings' tasks, and of every attempt at them."""
    whole = sa.func.coalesce(Task.attempt_of, Task.id)
    doers = landings.with_only_columns(Landing.task_id).order_by(None)
    tasks = sa.select(whole).where(Task.id.in_(doers)).correlate(None)
    return tasks.union_all(sa.select(Task.id).where(Task.attempt_of.in_(tasks)))


def _landed(projects: list[str], since: datetime) -> sa.Select[Landing]:
    query = sa.select(Landing).where(
        Landing.project_id.in_(projects), STANDS, Landing.ended_at >= since
    )
    return query.order_by(Landing.ended_at.desc(), Landing.requested_at.desc())


def _row(landing: Landing) -> Landed:
    copied = ("project_id", "title", "commit", "verified", "flaky")
    fields = {name: getattr(landing, name) for name in copied}
    task_id = landing.task.attempt_of or landing.task_id
    return Landed.model_validate(fields | {"task_id": task_id, "at": landing.ended_at})
