"""Turning entries into items: each once, however often and by whichever way it is told."""

import json
import re
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from click import unstyle

from dalang.agents.conversation import Entry, ItemKind, ToolStatus
from dalang.agents.registry import ADAPTERS
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.conversation import words
from dalang.runs.conversation.events import ConversationChanged
from dalang.runs.conversation.models import Item
from dalang.runs.messages.api import Message
from dalang.runs.runs.api import Process, Run

#: Characters of a text, an input, an output or a diff.
LONGEST_KEPT = 200_000
#: Characters of an input, an output or a diff that a list shows, and of an output that is searched.
LONGEST_LISTED = 2000
_RECENT_MESSAGES = 20
_CUT_OFF = "It was cut off."


def shortened(text: str, longest: int) -> str:
    """Both ends, since a command sums up at its end."""
    if len(text) <= longest:
        return text
    half = longest // 2
    return f"{text[:half]}\n… {len(text) - 2 * half:,} characters left out …\n{text[-half:]}"


def shortened_input(given: dict[str, Any], longest: int) -> dict[str, Any]:
    if len(whole := json.dumps(given, ensure_ascii=False)) <= longest:
        return given
    cut = {k: shortened(v, longest // 2) if isinstance(v, str) else v for k, v in given.items()}
    fits = len(json.dumps(cut, ensure_ascii=False)) <= 2 * longest
    return cut if fits else {"input": shortened(whole, longest)}


def store(uow: UnitOfWork, run: Run, entries: Sequence[Entry], thread: str | None = None) -> None:
    known = sa.select(Item).filter_by(run_id=run.id).where(Item.key.in_([e.key for e in entries]))
    items = {item.key: item for item in uow.session.scalars(known)}
    changed: dict[str, Item] = {}
    for entry in entries:
        item = items.get(entry.key)
        if entry.of_running and entry.at:
            calls = (call for call in _running(uow, run) if call.name == entry.of_running)
            begun = [call for call in calls if call.at <= entry.at]
            item = max(begun, key=lambda call: call.at, default=None)
        if item is None:
            if entry.kind is None:
                continue
            item = items[entry.key] = _new(uow, run, entry, thread)
        elif entry.is_fallback and item.status is not ToolStatus.RUNNING:
            continue
        if _update(uow, run, item, entry):
            changed[item.key] = item
    touched = list(changed.values())
    words.index(uow, run.id, (f"{i.text}\n{_searched(i)}" for i in touched))
    announce(uow, run, touched)


def announce(uow: UnitOfWork, run: Run, items: Sequence[Item]) -> None:
    """Saves these. The call that started a subagent changes with that one's items."""
    if not items:
        return
    last = uow.session.scalar(sa.select(sa.func.max(Item.revision)).filter_by(run_id=run.id)) or 0
    for item in items:
        item.revision = last = last + 1
    uow.session.add_all(items)
    for thread in filter(None, {name for item in items for name in (item.thread, item.subagent)}):
        steps = uow.count(Item, Item.run_id == run.id, Item.thread == thread)
        calls = sa.select(Item).filter_by(run_id=run.id, subagent=thread)
        for call in uow.session.scalars(calls).all():
            call.steps = steps
            call.revision = last = last + 1
    uow.record(ConversationChanged(revision=last, **run.subjects()))


def cut_off(uow: UnitOfWork, run: Run) -> None:
    """No call outlives its process. A result that is read later still counts."""
    ended = run.process is Process.ENDED
    lost = [item for item in _running(uow, run) if ended or item.at < run.launch.requested_at]
    store(uow, run, [Entry(item.key, output=_CUT_OFF, status=ToolStatus.FAILED) for item in lost])


def _running(uow: UnitOfWork, run: Run) -> Sequence[Item]:
    is_running = Item.status == sa.literal_column("'running'")  # as the index has it
    return uow.session.scalars(sa.select(Item).where(Item.run_id == run.id, is_running)).all()


def _new(uow: UnitOfWork, run: Run, entry: Entry, thread: str | None) -> Item:
    item = Item(run_id=run.id, key=entry.key, thread=thread or "", kind=entry.kind)
    item.at, item.text, item.steps = entry.at or uow.now, "", 0
    if entry.kind is ItemKind.USER and not thread:
        item.author = entry.author or _sender(uow, run, entry.text or "")
    return item


def _update(uow: UnitOfWork, run: Run, item: Item, entry: Entry) -> bool:
    """Returns whether anything is new."""
    folder = f"{run.cwd(uow.home)}/"
    is_tool = item.kind is ItemKind.TOOL
    # A transcript may be read again, or after the hook that told of the call's end.
    is_stale = entry.status is ToolStatus.RUNNING and item.status is not None
    fields = {
        "at": entry.at and min(entry.at, item.at),  # a hook may come late, from the spool
        "text": _kept(entry.text.replace(folder, "") if entry.text and is_tool else entry.text),
        "name": entry.name,
        "input": entry.input and shortened_input(entry.input, LONGEST_KEPT),
        "output": _kept(entry.output and unstyle(entry.output)),
        "diff": _kept(entry.diff and _relative(entry.diff, folder)),
        "status": None if is_stale else entry.status,
        "subagent": entry.subagent,
    }
    news = {name: new for name, new in fields.items() if new not in (None, getattr(item, name))}
    for name, new in news.items():
        setattr(item, name, new)
    return bool(news) or item.id is None


def _kept(text: str | None) -> str | None:
    return text and shortened(text, LONGEST_KEPT)


def _relative(diff: str, folder: str) -> str:
    return re.sub(rf"(?m)^(---|\+\+\+) {re.escape(folder)}", r"\1 ", diff)


def _searched(item: Item) -> str:
    return shortened(item.output or "", LONGEST_LISTED)


def _sender(uow: UnitOfWork, run: Run, said: str) -> str | None:
    hooks = ADAPTERS[run.agent_kind].hooks
    sent = sa.select(Message.text, Message.sender).filter_by(run_id=run.id)
    sent = sent.where(Message.entered_at.is_not(None)).order_by(Message.position.desc())
    for text, sender in uow.session.execute(sent.limit(_RECENT_MESSAGES)):
        if hooks.acknowledges(said, text, was_interrupted=False):
            return str(sender)
    return None
