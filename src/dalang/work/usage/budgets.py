"""A budget that is spent pauses the tasks under it, and they go on once there is money again."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from dalang.base.notifications.api import Level, notify
from dalang.base.projects.api import Project, ProjectRenamed, get_project
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.events import Event
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.settings import SettingChanged
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import (
    AgentSettings,
    Cause,
    LaunchRequested,
    Run,
    RunEnded,
    RunSettings,
    RunStatus,
    RunStatusChanged,
    automation,
    count_at_work,
    default_agent,
    status,
)
from dalang.work.scheduler.api import HoldLifted
from dalang.work.tasks.api import LAUNCHING, Obstacle, Offers, Task, get_task
from dalang.work.usage import allowances, brakes
from dalang.work.usage.costs import on_task
from dalang.work.usage.events import (
    AllowanceChanged,
    BrakeChanged,
    BudgetChanged,
    UsageRecorded,
)
from dalang.work.usage.ledger import CAUTIOUS_PRICE, CHARGED, local_day
from dalang.work.usage.models import AFFORDABLE, Brake, BrakeKind, Budget, Period, Scope, Spend
from dalang.work.usage.schemas import BudgetOut
from dalang.work.usage.settings import UsageSettings

_WARN_AT = 0.8
#: A CLI's own estimate comes a moment after its tokens.
_PRICING_TIME = timedelta(seconds=30)
_PERIODS = {Period.DAY: " for today", Period.MONTH: " for this month", Period.TOTAL: ""}


def set_budget(
    uow: UnitOfWork,
    actor: Actor,
    scope: Scope,
    subject: str,
    usd: float | None,
    period: Period = Period.TOTAL,
) -> BudgetOut | None:
    """None removes it."""
    if scope is Scope.TASK:
        task = get_task(uow, subject)
        subject_id, changed = task.id, BudgetChanged(usd=usd, **task.subjects())
    else:
        subject_id = get_project(uow, subject).id
        changed = BudgetChanged(usd=usd, project_id=subject_id)
    uow.session.execute(sa.delete(Budget).filter_by(scope=scope, subject_id=subject_id))
    if usd is not None:
        uow.add(Budget(scope=scope, subject_id=subject_id, usd=usd, period=period))
    uow.record(changed, actor)
    uow.record(HoldLifted(), actor)
    return _of_task(uow, subject_id) if scope is Scope.TASK else _of_project(uow, subject_id)


def follow_rename(uow: UnitOfWork, renamed: ProjectRenamed) -> None:
    own = sa.update(Budget).filter_by(scope=Scope.PROJECT, subject_id=renamed.before)
    uow.session.execute(own.values(subject_id=renamed.project_id))


def list_budgets(uow: UnitOfWork, task_id: str | None) -> list[BudgetOut]:
    """Those that bind this task, or else all but those of tasks that are closed."""
    if task_id:
        task = get_task(uow, task_id)
        return _binding(uow, task.project_id, task.id)
    open_tasks = sa.select(Task.id).join(Budget, Budget.subject_id == Task.id)
    ids = uow.session.scalars(open_tasks.where(Task.deleted_at.is_(None), Task.done_at.is_(None)))
    return [*_shared(uow), *filter(None, (_of_task(uow, each) for each in ids.all()))]


def _spent(uow: UnitOfWork, period: Period, *where: sa.ColumnElement[bool]) -> float:
    today = local_day(uow.now)
    since = {Period.DAY: today, Period.MONTH: today[:7], Period.TOTAL: None}[period]
    query = sa.select(sa.func.total(CHARGED)).where(*where)
    return float(uow.session.scalar(query.where(Spend.day >= since) if since else query) or 0)


def _of_day(uow: UnitOfWork) -> BudgetOut | None:
    if not (usd := uow.settings.of(UsageSettings).day_budget):
        return None
    spent = _spent(uow, Period.DAY)
    return BudgetOut(
        scope="all", subject_id=None, label="All projects", period=Period.DAY, usd=usd, spent=spent
    )


def _of_project(uow: UnitOfWork, project_id: str) -> BudgetOut | None:
    if not (budget := uow.session.get(Budget, (Scope.PROJECT, project_id))):
        return None
    return BudgetOut(
        scope="project",
        subject_id=project_id,
        label=uow.session.get_one(Project, project_id).name,
        period=budget.period,
        usd=budget.usd,
        spent=_spent(uow, budget.period, Spend.project_id == project_id),
    )


def _of_task(uow: UnitOfWork, task_id: str) -> BudgetOut | None:
    own = uow.session.get(Budget, (Scope.TASK, task_id))
    usual = 0 if _attempted(uow, task_id) else uow.settings.of(UsageSettings).task_budget
    if not (usd := own.usd if own else usual):
        return None
    return BudgetOut(
        scope="task",
        subject_id=task_id,
        label=uow.session.scalar(sa.select(Task.title).filter_by(id=task_id)) or task_id,
        period=Period.TOTAL,
        usd=usd,
        spent=_spent(uow, Period.TOTAL, on_task(task_id)),
    )


def _shared(uow: UnitOfWork) -> list[BudgetOut]:
    ids = uow.session.scalars(sa.select(Budget.subject_id).filter_by(scope=Scope.PROJECT)).all()
    return list(filter(None, [_of_day(uow), *(_of_project(uow, each) for each in ids)]))


def _binding(uow: UnitOfWork, project_id: str, task_id: str | None) -> list[BudgetOut]:
    own = [_of_task(uow, each) for each in (_attempted(uow, task_id), task_id) if each]
    return list(filter(None, [_of_day(uow), _of_project(uow, project_id), *own]))


def _attempted(uow: UnitOfWork, task_id: str | None) -> str | None:
    """The task that this one is an attempt at, and whose budget it shares."""
    return uow.session.scalar(sa.select(Task.attempt_of).filter_by(id=task_id))


def exhausted(uow: UnitOfWork, project_id: str, task_id: str | None = None) -> str | None:
    """Why nothing more may be spent on this project or task, and what to do about it."""
    return next((_words(b) for b in _binding(uow, project_id, task_id) if b.is_spent), None)


def _words(budget: BudgetOut) -> str:
    whose, flag = "The", ""
    if budget.scope != "all":
        whose, flag = f"The {budget.scope}'s", f" --{budget.scope} {budget.subject_id}"
    if budget.scope == "project" and budget.period is not Period.TOTAL:
        flag += f" --per {budget.period}"
    return (
        f"{whose} budget of ${budget.usd:,.2f}{_PERIODS[budget.period]} is spent. To raise it: "
        f"dalang budget set USD{flag}"
    )


def hold_project(uow: UnitOfWork, project: Project) -> str | None:
    return exhausted(uow, project.id)


def refuse_start(uow: UnitOfWork, requested: LaunchRequested) -> None:
    """It would be paused at once. A recovery or a message is let through, so as to lose nothing."""
    if requested.cause in (Cause.RECOVERY, Cause.MESSAGE):
        return
    run = uow.session.get_one(Run, requested.run_id)
    spends = run.task_id is not None and run.agent_kind != "command"
    if spends and (reason := exhausted(uow, run.project_id, run.task_id)):
        raise Conflict(reason, code="budget_spent")


def obstacles(uow: UnitOfWork, offers: Offers) -> Iterator[Obstacle]:
    """What `refuse_start` refuses."""
    tasks = [task for task, offered in offers.items() if not set(offered).isdisjoint(LAUNCHING)]
    if not (tasks and _is_relevant(uow)):
        return
    spent = {budget.subject_id: _words(budget) for budget in _shared(uow) if budget.is_spent}
    own = _spent_by_tasks(uow, {each for t in tasks for each in (t.id, t.attempt_of) if each})
    agents, usual = uow.settings.of(AgentSettings).entries(), default_agent(uow.settings)
    for task in tasks:
        reason = spent.get(None) or spent.get(task.project_id)
        if reason := reason or own.get(task.attempt_of) or own.get(task.id):
            agent = agents.get(
                task.run.agent if task.run else task.agent or task.project.agent or usual
            )
            if not (agent and agent.kind == "command"):
                yield Obstacle(task.id, LAUNCHING, reason)


def _spent_by_tasks(uow: UnitOfWork, ids: set[str]) -> dict[str | None, str]:
    """One query finds the few that may be over their budget, and only those are looked at."""
    usual = uow.settings.of(UsageSettings).task_budget or None
    own = sa.select(Budget.usd).filter_by(scope=Scope.TASK, subject_id=Task.id).scalar_subquery()
    attempt = aliased(Task)
    spenders = sa.select(attempt.id).where(
        (attempt.id == Task.id) | (attempt.attempt_of == Task.id)
    )
    cost = sa.select(sa.func.total(CHARGED)).where(Spend.task_id.in_(spenders.correlate(Task)))
    over = sa.select(Task.id).where(
        Task.id.in_(ids), cost.scalar_subquery() >= sa.func.coalesce(own, usual)
    )
    budgets = filter(None, (_of_task(uow, each) for each in uow.session.scalars(over).all()))
    return {budget.subject_id: _words(budget) for budget in budgets if budget.is_spent}


def _is_relevant(uow: UnitOfWork) -> bool:
    settings = uow.settings.of(UsageSettings)
    paused = sa.exists().where(Brake.kind == BrakeKind.BUDGET)
    any_row = sa.select(sa.select(Budget).exists() | paused)
    return bool(settings.day_budget or settings.task_budget or uow.session.scalar(any_row))


def enforce(uow: UnitOfWork) -> set[str | None]:
    """Returns the projects whose budget is spent, with None for the day's."""
    shared = _shared(uow)
    for budget in shared:
        _warn(uow, budget)
    _warn_of_unpriced(uow)
    for run in uow.session.scalars(sa.select(Run).where(*brakes.AT_WORK)).all():
        if reason := exhausted(uow, run.project_id, run.task_id):
            brakes.apply(uow, run, BrakeKind.BUDGET, reason)
    if not automation.paused(uow.settings):
        _resume_affordable(uow)
    _keep_reasons_true(uow)
    return {budget.subject_id for budget in shared if budget.is_spent}


def _keep_reasons_true(uow: UnitOfWork) -> None:
    """A run may stay paused after its budget was raised, or be under another budget by now."""
    for brake in uow.session.scalars(sa.select(Brake).filter_by(kind=BrakeKind.BUDGET)).all():
        run = brake.run
        waits_for = automation.paused(uow.settings) or "It goes on as soon as there is room."
        reason = exhausted(uow, run.project_id, run.task_id) or f"{AFFORDABLE} {waits_for}"
        if reason != brake.reason:
            brake.reason = reason
            uow.record(BrakeChanged(reason=reason, **run.subjects()))
            if run.status is RunStatus.PARKED:
                status.announce(uow, run, run.status, reason)


def _resume_affordable(uow: UnitOfWork) -> None:
    paused = sa.select(Brake).filter_by(kind=BrakeKind.BUDGET).order_by(Brake.created_at)
    for brake in uow.session.scalars(paused).all():
        run = brake.run
        if count_at_work(uow) >= uow.settings.of(RunSettings).max_automatic:
            return
        if run.status is not RunStatus.PARKED or run.agent in allowances.holds(uow):
            continue
        if not exhausted(uow, run.project_id, run.task_id):
            uow.session.delete(brake)
            uow.session.flush()
            if not (run.task_id and get_task(uow, run.task_id, even_deleted=True).done_by):
                brakes.try_resume(uow, run)


def _warn(uow: UnitOfWork, budget: BudgetOut) -> None:
    if budget.spent < budget.usd * _WARN_AT:
        return
    when = local_day(uow.now)[: {Period.DAY: 10, Period.MONTH: 7, Period.TOTAL: 0}[budget.period]]
    key = f"budget:{budget.subject_id}:{when}:{budget.usd}:{budget.is_spent}"
    title = f"{budget.label}: ${budget.spent:,.2f} of ${budget.usd:,.2f}{_PERIODS[budget.period]}"
    body = _words(budget) if budget.is_spent else "Tasks are paused when the budget is spent."
    notify(uow, key, Level.WARNING, title, body, about=Event(project_id=budget.subject_id))


def _warn_of_unpriced(uow: UnitOfWork) -> None:
    unpriced = sa.select(Spend.model).filter_by(day=local_day(uow.now), cost=None).distinct()
    for model in uow.session.scalars(unpriced.where(Spend.time < uow.now - _PRICING_TIME)).all():
        body = (
            f"Budgets count it at ${CAUTIOUS_PRICE} for a million tokens in, and five times that "
            "for those out. Add its price to usage.prices in config.toml."
        )
        notify(uow, f"unpriced:{model}", Level.WARNING, f"No price is known for {model}", body)


def _last_spent(_app: App) -> set[str | None]:
    return set()


async def _step(app: App, _key: str) -> float | None:
    before = app.resource(_last_spent)
    spent = await app.db.write(enforce) if await app.db.read(_is_relevant) else set()
    if before - spent:
        await app.db.write(lambda uow: uow.record(HoldLifted()))
    before.clear()
    before.update(spent)
    tomorrow = datetime.combine(app.clock().astimezone().date() + timedelta(days=1), time())
    return tomorrow.timestamp() - app.clock().timestamp() if spent else None


_CAUSES = (UsageRecorded, BudgetChanged, SettingChanged, AllowanceChanged, RunEnded)
RECONCILER = Reconciler(
    "budgets",
    lambda uow: ["all"],
    _step,
    [
        *(wake_on(kind, lambda event: "all") for kind in _CAUSES),
        wake_on(RunStatusChanged, lambda e: "all" if e.status is RunStatus.COMPLETE else None),
    ],
)
