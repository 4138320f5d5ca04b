"""Sums of what was used."""

from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from dalang.base.projects.api import Project, get_project
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Run, get_run
from dalang.work.tasks.api import Task, get_task, with_attempts
from dalang.work.usage.models import MAY_NOT_COUNT, Spend
from dalang.work.usage.schemas import Cost, Grouping, UsageGroup, UsageReport

MOST_GROUPS = 200
_TOKENS = Spend.input + Spend.cache_read + Spend.cache_write + Spend.output
_IS_UNCOUNTED = sa.and_(Spend.agent_kind == MAY_NOT_COUNT, _TOKENS == 0)
_SUMS = (
    sa.func.sum(Spend.input).label("input_tokens"),
    sa.func.sum(Spend.cache_read).label("cache_read_tokens"),
    sa.func.sum(Spend.cache_write).label("cache_write_tokens"),
    sa.func.sum(Spend.output).label("output_tokens"),
    sa.func.sum(_TOKENS).label("tokens"),
    sa.func.sum(Spend.cost).label("usd"),
    sa.func.total(_TOKENS).filter(Spend.cost.is_(None)).label("unpriced_tokens"),
    sa.func.count().filter(_IS_UNCOUNTED).label("uncounted_turns"),
    sa.func.count().filter(_IS_UNCOUNTED, Spend.cost.is_(None)).label("unpriced_turns"),
)
#: The column to group by, the columns that name its values, and the words for none.
_GROUPINGS: dict[Grouping, tuple[Any, tuple[Any, Any] | None, str]] = {
    Grouping.DAY: (Spend.day, None, ""),
    Grouping.PROJECT: (Spend.project_id, (Project.id, Project.name), "No project"),
    Grouping.TASK: (Spend.task_id, (Task.id, Task.title), "No task"),
    Grouping.RUN: (Spend.run_id, (Run.id, Run.title), "No run"),
    Grouping.AGENT: (Spend.agent, None, ""),
    Grouping.MODEL: (Spend.model, None, ""),
    Grouping.PURPOSE: (Spend.purpose, None, "runs"),
}


def cost_of_task(uow: UnitOfWork, task_id: str) -> Cost:
    """With its subagents, its attempts, and the one-shots that were about it."""
    return _sum(uow, on_task(task_id))


def cost_of_tasks(uow: UnitOfWork, task_ids: sa.CompoundSelect[str]) -> Cost:
    return _sum(uow, Spend.task_id.in_(task_ids))


def on_task(task_id: str) -> sa.ColumnElement[bool]:
    return Spend.task_id.in_(with_attempts(task_id))


def cost_of_period(
    uow: UnitOfWork,
    since: datetime,
    until: datetime | None = None,
    project_id: str | None = None,
    but_for: sa.CompoundSelect[str] | None = None,
) -> Cost:
    where = [Spend.time >= since]
    if but_for is not None:
        where.append(sa.or_(Spend.task_id.is_(None), Spend.task_id.not_in(but_for)))
    where += [Spend.time < until] if until else []
    where += [Spend.project_id == project_id] if project_id else []
    return _sum(uow, *where)


def in_words(cost: Cost) -> str:
    if cost.usd is None:
        return "unpriced"
    is_partial = cost.unpriced_tokens or cost.unpriced_turns
    return f"${cost.usd:,.2f}" + (" and some unpriced" if is_partial else "")


def _sum(uow: UnitOfWork, *where: sa.ColumnElement[bool]) -> Cost:
    sums = uow.session.execute(sa.select(*_SUMS).where(*where)).one()
    return Cost.model_validate(sums) if sums.tokens or sums.uncounted_turns else Cost()


def report(
    uow: UnitOfWork,
    by: Grouping,
    days: int | None,
    project: str | None,
    task: str | None,
    run: str | None,
) -> UsageReport:
    today = uow.now.astimezone().date()
    dates = [(today - timedelta(days=back)).isoformat() for back in reversed(range(days or 0))]
    where = [Spend.day >= dates[0]] if dates else []
    where += [Spend.project_id == get_project(uow, project).id] if project else []
    where += [on_task(get_task(uow, task, even_deleted=True).id)] if task else []
    where += [Spend.run_id == get_run(uow, run).id] if run else []
    groups = _groups(uow, by, where)
    if by is Grouping.DAY:
        empty = {date: UsageGroup(key=date, label=date) for date in dates}
        groups = list((empty | {group.label: group for group in groups}).values())
    unpriced = sa.select(Spend.model).where(*where, Spend.cost.is_(None), _TOKENS > 0).distinct()
    return UsageReport(
        total=_sum(uow, *where),
        groups=groups,
        unpriced_models=sorted(uow.session.scalars(unpriced)),
    )


def _groups(uow: UnitOfWork, by: Grouping, where: list[sa.ColumnElement[bool]]) -> list[UsageGroup]:
    column, naming, none = _GROUPINGS[by]
    query = sa.select(column.label("key"), *_SUMS).where(*where).group_by(column)
    if by is Grouping.DAY:
        query = query.order_by(column)
    else:
        query = query.order_by(sa.desc("usd"), sa.desc("tokens")).limit(MOST_GROUPS)
    rows = uow.session.execute(query).mappings().all()
    names: dict[str, str] = {}
    if naming:
        named = sa.select(*naming).where(naming[0].in_([row["key"] for row in rows]))
        names = dict(uow.session.execute(named).all())
    return [UsageGroup(**row, label=names.get(row["key"]) or row["key"] or none) for row in rows]
