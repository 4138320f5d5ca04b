"""What landed, what it cost, and what needs a person."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from dalang.core.actors import Actor, Capability
from dalang.core.unit_of_work import Paging, UnitOfWork
from dalang.features.landing.models import Landing, LandingState
from dalang.features.landing.views import HAS_CHANGES
from dalang.features.lead.models import Decision, Result
from dalang.features.projects.models import Project
from dalang.features.projects.service import get_project
from dalang.features.runs.models import Run, RunStatus
from dalang.features.summary.calls import list_calls
from dalang.features.summary.schemas import Landed, Summary
from dalang.features.tasks.models import Stage, Task
from dalang.features.usage.costs import cost_of_period, in_words


def summarise(uow: UnitOfWork, actor: Actor, project: str | None, span: timedelta) -> Summary:
    actor.require(Capability.TASKS_READ, Capability.RUNS_READ)
    since, chosen = uow.now - span, project and get_project(uow, project).id
    everywhere = sa.select(Project.id).where(Project.removed_at.is_(None))
    projects = [chosen] if chosen else list(uow.session.scalars(everywhere))
    landed = uow.page(_landed(projects, since), Paging())
    cost, calls = cost_of_period(uow, since, project_id=chosen), list_calls(uow, projects)
    needs = {0: "nothing needs", 1: "1 thing needs"}.get(len(calls), f"{len(calls)} things need")
    tasks = "1 task" if landed.total == 1 else f"{landed.total} tasks"
    spent = f" for an estimated {in_words(cost)}" if cost.tokens and cost.usd is not None else ""
    return Summary(
        since=since,
        headline=f"{tasks} landed{spent}; {needs} you.",
        landed=[_row(landing) for landing in reversed(landed.items)],
        landed_count=landed.total,
        cost=cost,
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


def _landed(projects: list[str], since: datetime) -> sa.Select[Landing]:
    query = sa.select(Landing).where(
        Landing.project_id.in_(projects),
        Landing.state == LandingState.LANDED,
        Landing.reverts.is_(None),
        HAS_CHANGES,
        Landing.ended_at >= since,
    )
    return query.order_by(Landing.ended_at.desc(), Landing.requested_at.desc())


def _row(landing: Landing) -> Landed:
    copied = ("project_id", "title", "commit", "verified", "flaky")
    fields = {name: getattr(landing, name) for name in copied}
    task_id = landing.task.attempt_of or landing.task_id
    return Landed.model_validate(fields | {"task_id": task_id, "at": landing.ended_at})
