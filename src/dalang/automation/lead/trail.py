"""The trail: every decision, whatever became of it. Nothing deletes from it."""

from collections.abc import Sequence

import sqlalchemy as sa

from dalang.automation.lead import chains
from dalang.automation.lead.events import Decided
from dalang.automation.lead.models import FAILURES, Action, Chain, ChainState, Decision, Result
from dalang.automation.lead.schemas import DecisionOut
from dalang.automation.lead.switches import LEAD
from dalang.automation.lead.verdicts import LONGEST_REASON, answer_of, grants, trimmed
from dalang.base.notifications.api import Level, notify
from dalang.base.projects.api import get_project
from dalang.core.actors import Actor
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.work.tasks.api import get_task


def write_chain(uow: UnitOfWork, steps: Sequence[Decision], by: Actor = LEAD) -> None:
    """A chain that closes at once."""
    chain = chains.begin(uow, steps[0].project_id, by)
    for number, decision in enumerate(steps, 1):
        write_step(uow, chain, number, decision)
    if steps[-1].result in (Result.DECIDED, Result.ESCALATED):
        chains.set_state(uow, chain, ChainState.FINISHED)
    else:
        chains.set_state(uow, chain, ChainState.CANCELLED, _first_note(steps[-1]))


def write_step(uow: UnitOfWork, chain: Chain, number: int, decision: Decision) -> None:
    decision.chain_id, decision.step, decision.created_at = chain.id, number, uow.now
    uow.add(decision)
    decided = Decided(
        decision_id=decision.id,
        source=decision.source,
        result=decision.result,
        **decision.subjects(),
    )
    uow.record(decided, LEAD)
    if news := _news(decision):
        level, headline, body = news
        title = f"{headline}: {trimmed(decision.title or decision.question, 120)}"
        notify(uow, f"lead:{decision.id}", level, title, body, about=decided)


def _news(decision: Decision) -> tuple[Level, str, str] | None:
    """What is doubtful, weighty or went wrong."""
    reason = trimmed(decision.reason, LONGEST_REASON)
    verdict = f"{trimmed(decision.question, 200)}\nIts answer: {answer_of(decision)}\n{reason}"
    if decision.result in FAILURES:
        return Level.WARNING, "The lead could not decide", _first_note(decision)
    if decision.result is Result.DROPPED:
        return None
    if decision.missing:
        return Level.WARNING, "The lead asks you", f"{trimmed(decision.missing, 2000)}\n\n{verdict}"
    if decision.result is Result.ESCALATED:
        return Level.WARNING, "The lead leaves this to you", verdict
    if decision.confidence == "low":
        return Level.WARNING, "The lead is in doubt", verdict
    if grants(decision):
        return Level.INFO, "The lead gave a permission", verdict
    weighty = {Action.STOP: "The lead stopped", Action.LAND: "The lead is landing"}
    headline = weighty.get(Action(decision.action or Action.ANSWER))
    return (Level.INFO, headline, verdict) if headline else None


def _first_note(decision: Decision) -> str:
    return decision.notes[0].partition("\n")[0]


def list_decisions(
    uow: UnitOfWork, paging: Paging, project: str | None = None, task_id: str | None = None
) -> Page[DecisionOut]:
    query = sa.select(Decision).order_by(Decision.created_at.desc(), Decision.step.desc())
    if project:
        query = query.where(Decision.project_id == get_project(uow, project).id)
    if task_id:
        query = query.where(Decision.task_id == get_task(uow, task_id, even_deleted=True).id)
    return uow.page(query, paging).map(DecisionOut.model_validate)


def show_decision(uow: UnitOfWork, decision_id: str) -> DecisionOut:
    return DecisionOut.model_validate(find(uow.session, Decision, decision_id))
