"""Order attempts by plain evidence: tests, then the lead's comparison, then size and cost."""

import hashlib
import math

import sqlalchemy as sa

from dalang.automation.attempts.models import Attempt, Tests
from dalang.automation.attempts.schemas import AttemptOut, Ranking
from dalang.automation.lead.api import Decision, Result
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.tasks.api import Task, detail, get_task
from dalang.work.usage.api import cost_of_task


def attempts_of(uow: UnitOfWork, task_id: str) -> list[Attempt]:
    query = sa.select(Attempt).join(Task).where(Task.attempt_of == task_id)
    return list(uow.session.scalars(query.order_by(Attempt.number)))


def _tier(tests: Tests | None, files: int) -> tuple[int, bool]:
    """Doing nothing passes most tests and is the smallest change, so it must not win by that."""
    return [*Tests, None].index(tests), not files


def contenders(attempts: list[Attempt]) -> list[Attempt]:
    """Those that their tests cannot tell apart from the best."""
    tiers = {a: _tier(a.result, a.files) for a in attempts if a.result and not a.task.deleted_at}
    return [attempt for attempt, tier in tiers.items() if tier == min(tiers.values())]


def situation(attempts: list[Attempt]) -> str:
    work = " ".join(f"{attempt.task_id}:{attempt.commit}" for attempt in attempts)
    return f"comparison:{hashlib.sha256(work.encode()).hexdigest()[:20]}"


def comparison(uow: UnitOfWork, attempts: list[Attempt]) -> Decision | None:
    query = sa.select(Decision).where(Decision.situation == situation(contenders(attempts)))
    return uow.session.scalar(query.order_by(Decision.created_at.desc()))


def _order_of(decision: Decision | None) -> tuple[list[str], str | None]:
    if decision and decision.overrides and (last := decision.overrides[-1])["choices"]:
        return last["choices"], f"Overruled by {last['by']}. {last['text']}".strip()
    if decision and decision.result is Result.DECIDED:
        return decision.choices, decision.reason
    return [], None


def rank(uow: UnitOfWork, task_id: str) -> Ranking:
    task = get_task(uow, task_id)
    attempts = attempts_of(uow, task.id)
    order, reason = _order_of(comparison(uow, attempts))
    shown = [
        AttemptOut(
            number=attempt.number,
            task=detail(uow, attempt.task),
            tests=attempt.result,
            problem=attempt.problem if attempt.result else None,
            files=attempt.files,
            additions=attempt.additions,
            deletions=attempt.deletions,
            cost=cost_of_task(uow, attempt.task_id),
            lead_rank=order.index(attempt.label) + 1 if attempt.label in order else None,
            picked=bool(task.attempts and task.attempts["pick"] == attempt.task_id),
        )
        for attempt in attempts
        if not attempt.task.deleted_at
    ]
    shown.sort(
        key=lambda each: (
            _tier(each.tests, each.files),
            each.lead_rank or math.inf,
            each.additions + each.deletions,
            math.inf if each.cost.usd is None else each.cost.usd,
        )
    )
    return Ranking(attempts=shown, comparison=reason)
