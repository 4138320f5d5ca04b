"""Each time a subagent was used, and how that went."""

from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from dalang.agents.signals import SubagentFinished, SubagentStarted
from dalang.base.projects.api import get_project
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import NotFound
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.runs.runs.api import HookCall, Run, RunTool
from dalang.work.subagents.assignment import members_of
from dalang.work.subagents.events import InvocationRated, SubagentInvoked, SubagentReported
from dalang.work.subagents.models import Invocation, Rating
from dalang.work.subagents.schemas import InvocationOut, Metric, NewRating

_LONGEST_REPORT = 4000


def follow_hook(uow: UnitOfWork, call: HookCall) -> None:
    run, signal, subagent = call.run, call.report.signal, call.report.subagent
    if not (subagent and isinstance(signal, SubagentStarted | SubagentFinished)):
        return
    member = next((m for m in members_of(uow, run) or () if m.spec.name == subagent.name), None)
    if member is None:  # one of the CLI's own, or of the user's files
        return
    known = sa.select(Invocation).filter_by(run_id=run.id, native_id=subagent.id)
    if not (row := uow.session.scalar(known)):
        row = Invocation(
            native_id=subagent.id,
            name=subagent.name,
            cli=run.agent_kind,
            model=member.spec.model,
            definition_hash=member.definition_hash,
            started_at=uow.now,
            **run.subjects(),
        )
        uow.add(row)
        uow.record(SubagentInvoked(name=row.name, **run.subjects()))
    row.model = call.report.model or row.model
    if isinstance(signal, SubagentFinished):
        row.finished_at, row.report = uow.now, signal.last_message[-_LONGEST_REPORT:]
        uow.record(SubagentReported(name=row.name, **run.subjects()))


def _filters(
    uow: UnitOfWork, name: str | None, project: str | None
) -> list[sa.ColumnElement[bool]]:
    where = [Invocation.name == name] if name else []
    return where + ([Invocation.project_id == get_project(uow, project).id] if project else [])


def list_invocations(
    uow: UnitOfWork, name: str | None, project: str | None, paging: Paging
) -> Page[InvocationOut]:
    query = sa.select(Invocation).where(*_filters(uow, name, project))
    page = uow.page(query.order_by(Invocation.started_at.desc()), paging)
    return page.map(InvocationOut.model_validate)


def list_metrics(
    uow: UnitOfWork, name: str | None = None, project: str | None = None
) -> list[Metric]:
    split = Invocation.name, Invocation.cli, Invocation.model, Invocation.definition_hash
    query = (
        sa.select(
            *split,
            sa.func.count().label("invocations"),
            sa.func.count(Invocation.rating).label("rated"),
            sa.func.count().filter(Invocation.rating.is_(None)).label("pending"),
            sa.func.count().filter(Invocation.rating == Rating.REWORK).label("rework"),
        )
        .where(*_filters(uow, name, project))
        .group_by(*split)
        .order_by(Invocation.name, sa.func.max(Invocation.started_at).desc())
    )
    return [Metric.model_validate(row) for row in uow.session.execute(query)]


def rate(uow: UnitOfWork, actor: Actor, invocation_id: str, rating: Rating) -> InvocationOut:
    return _rate(uow, actor, find(uow.session, Invocation, invocation_id), rating)


def _rate(uow: UnitOfWork, actor: Actor, row: Invocation, rating: Rating) -> InvocationOut:
    row.rating, row.rated_by = rating, str(actor)
    about = {"project_id": row.project_id, "task_id": row.task_id, "run_id": row.run_id}
    uow.record(InvocationRated.model_validate({"name": row.name, "rating": rating, **about}), actor)
    return InvocationOut.model_validate(row)


class RatingArguments(NewRating):
    name: Annotated[str, Field(max_length=100)] = Field(description="The subagent.")


def _rate_own(uow: UnitOfWork, actor: Actor, given: RatingArguments) -> InvocationOut:
    own = sa.select(Invocation).filter_by(run_id=actor.require_run(), name=given.name, rating=None)
    finished = own.where(Invocation.finished_at.is_not(None))
    if row := uow.session.scalar(finished.order_by(Invocation.finished_at.desc()).limit(1)):
        return _rate(uow, actor, row, given.rating)
    raise NotFound(f"No report of {given.name!r} is waiting for a rating.")


async def _call(app: App, actor: Actor, given: RatingArguments, _delivery: str) -> str:
    await app.db.write(_rate_own, actor, given)
    return "Recorded."


def _has_subagents(uow: UnitOfWork, run: Run) -> bool:
    return bool(members_of(uow, run))


TOOL = RunTool(
    "rate_subagent",
    "Rate a subagent's latest report: useful, or rework if you had to correct or redo its work.",
    RatingArguments,
    _call,
    _has_subagents,
)
