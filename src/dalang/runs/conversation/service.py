"""Reading a conversation, and forgetting old ones."""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from dalang.core.app import App
from dalang.core.errors import NotFound
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.conversation import sources
from dalang.runs.conversation.models import Item, Source, Word
from dalang.runs.conversation.schemas import ItemOut, Number, Span
from dalang.runs.conversation.store import LONGEST_LISTED, shortened, shortened_input
from dalang.runs.questions.api import Question, QuestionOut
from dalang.runs.runs.api import Process, Run, get_run


async def list_items(app: App, run_id: str, span: Span) -> list[ItemOut]:
    run = await app.db.read(get_run, run_id)
    if span.before is None and span.since is None:
        await sources.catch_up(app, run.id)
    return await app.db.read(_items, run.id, span)


def show_item(uow: UnitOfWork, run_id: str, item_id: Number) -> ItemOut:
    return _views(uow, [_find(uow, get_run(uow, run_id).id, item_id)], full=True)[0]


def expire(uow: UnitOfWork, before: datetime) -> bool:
    """One conversation of a run that ended before then. Returns whether there was one."""
    has_any = sa.or_(*(sa.exists().where(table.run_id == Run.id) for table in (Item, Source)))
    old = sa.select(Run.id).where(Run.process == Process.ENDED, Run.status_since < before, has_any)
    if run_id := uow.session.scalar(old.limit(1)):
        for table in (Item, Source, Word):
            uow.session.execute(sa.delete(table).filter_by(run_id=run_id))
    return run_id is not None


def _items(uow: UnitOfWork, run_id: str, span: Span) -> list[ItemOut]:
    thread = "" if span.under is None else _find(uow, run_id, span.under).subagent
    query = sa.select(Item).filter_by(run_id=run_id, thread=thread).limit(span.limit)
    if span.kind:
        query = query.where(Item.kind == span.kind)
    if span.before is not None:
        later = _find(uow, run_id, span.before)
        query = query.where(Item.at <= later.at, sa.or_(Item.at < later.at, Item.id < later.id))
    if span.since is None:
        query = query.order_by(Item.at.desc(), Item.id.desc())
    else:
        query = query.where(Item.revision > span.since).order_by(Item.revision)
    items = sorted(uow.session.scalars(query), key=lambda item: (item.at, item.id))
    return _views(uow, items, full=span.full)


def _find(uow: UnitOfWork, run_id: str, item_id: int) -> Item:
    if (item := uow.session.get(Item, item_id)) is None or item.run_id != run_id:
        raise NotFound(f"Run {run_id} has no item {item_id}.", code="item_not_found")
    return item


def _views(uow: UnitOfWork, items: Sequence[Item], *, full: bool) -> list[ItemOut]:
    asked = [item.question_id for item in items if item.question_id]
    found = uow.session.scalars(sa.select(Question).where(Question.id.in_(asked))) if asked else ()
    questions = {question.id: QuestionOut.model_validate(question) for question in found}
    views = [ItemOut.model_validate(item) for item in items]
    for item, view in zip(items, views, strict=True):
        view.question = questions.get(item.question_id or "")
        if not full:
            view.input = item.input and shortened_input(item.input, LONGEST_LISTED)
            view.output = item.output and shortened(item.output, LONGEST_LISTED)
            view.diff = item.diff and _first_lines(item.diff)
            shown = view.input, view.output, view.diff
            view.is_cut = shown != (item.input, item.output, item.diff)
    return views


def _first_lines(diff: str) -> str:
    return diff if len(diff) <= LONGEST_LISTED else diff[:LONGEST_LISTED].rpartition("\n")[0]
