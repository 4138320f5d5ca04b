"""Taking in an agent's hook calls: in order and exactly once, live or from the spool."""

import asyncio
import json
from contextlib import suppress

import sqlalchemy as sa

from dalang.agents.hooks import HookReply, Json
from dalang.agents.signals import (
    Asked,
    ConversationStarted,
    PermissionAsked,
    PromptSubmitted,
    Report,
    Subagent,
    SubagentFinished,
    ToolFinished,
    ToolStarted,
    TurnEnded,
    TurnInterrupted,
)
from dalang.base.notifications.api import Level, notify
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.database import StorageUnavailable
from dalang.core.events import Event, EventRow
from dalang.core.failures import log_failure
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs import agents, launcher, set_aside, status
from dalang.runs.runs.events import ActivityKind, RunAcknowledged, RunActivity
from dalang.runs.runs.files import RunFiles
from dalang.runs.runs.models import Continuity, HookDelivery, Process, Run
from dalang.runs.runs.points import HOOK_HANDLERS, HookCall
from dalang.runs.runs.service import get_run
from dalang.system.plain_files import read_plain

LARGEST_CALL = 32 * 1024 * 1024
_LONGEST_TEXT = 2000


def in_order(app: App, run_id: str) -> asyncio.Lock:
    return app.lock("hooks", run_id)


async def receive(app: App, run_id: str, delivery_id: str, payload: Json) -> HookCall | None:
    """A live call; None if it was set aside. Older ones that still wait in the spool go first."""
    files = RunFiles(app.home, run_id, "live")
    async with in_order(app, run_id):
        await _replay(app, run_id, files, before=delivery_id)
        call = await _store(app, run_id, delivery_id, payload)
        if call and call.run.process is Process.LIVE:
            app.resource(heard_from).add(run_id)
        crash_point("hook.stored")
        (files.spool / delivery_id).unlink(missing_ok=True)
    return call


def can_wait(app: App, run_id: str, delivery_id: str, report: Report) -> bool:
    """Whether the agent may go on before this call is stored.

    Tool calls are most of all hooks and want no reply, and their copy in the spool is safe.
    """
    signal = report.signal if run_id in app.resource(heard_from) else None
    is_spooled = (RunFiles(app.home, run_id, "live").spool / delivery_id).exists()
    return isinstance(signal, ToolStarted | ToolFinished) and is_spooled


def heard_from(_app: App) -> set[str]:
    """The live runs that have called a hook."""
    return set()


async def respond(app: App, call: HookCall) -> HookReply | None:
    for handler in app.plugins.get(HOOK_HANDLERS):
        if handler.respond and (reply := await handler.respond(app, call)) is not None:
            return reply
    return None


async def replay_spool(app: App, run: Run) -> None:
    async with in_order(app, run.id):
        await _replay(app, run.id, RunFiles(app.home, run.id, run.launch_id))


async def take_in_escape(app: App, run: Run) -> None:
    """The caller holds `in_order`. A hook that is still in the spool knows better."""
    if not RunFiles(app.home, run.id, run.launch_id).spooled():
        await _store(app, run.id, new_id(), {}, Report(TurnInterrupted()))


async def take_in_failure(app: App, run: Run, ended: TurnEnded) -> None:
    """For a CLI that fires no hook when its model's service ends the turn."""
    async with in_order(app, run.id):
        await _replay(app, run.id, RunFiles(app.home, run.id, run.launch_id))
        await _store(app, run.id, new_id(), {}, Report(ended))


async def take_in_subagent_end(app: App, run: Run, subagent_id: str) -> None:
    """Likewise for a subagent."""
    report = Report(SubagentFinished(), subagent=Subagent(subagent_id, ""))
    async with in_order(app, run.id):
        await _replay(app, run.id, RunFiles(app.home, run.id, run.launch_id))
        await _store(app, run.id, new_id(), {}, report)


async def _replay(app: App, run_id: str, files: RunFiles, before: str | None = None) -> None:
    for entry in files.spooled():
        if before is not None and entry.name >= before:
            return
        body = read_plain(entry, LARGEST_CALL + 1)
        if len(body) <= LARGEST_CALL:
            await _store(app, run_id, entry.name, await asyncio.to_thread(parse, body))
        else:
            await app.db.write(_report_dropped, run_id)
        entry.unlink(missing_ok=True)


async def _store(
    app: App, run_id: str, delivery_id: str, payload: Json, report: Report | None = None
) -> HookCall | None:
    """A call that raises would raise for ever, and every later one would wait behind it."""
    try:
        return await app.db.write(_take_in, run_id, delivery_id, payload, report)
    except StorageUnavailable:
        raise
    except Exception as error:
        log_failure("hook_call_failed", error, run=run_id)
        await app.db.write(set_aside.keep, run_id, delivery_id, payload, error)

    def take_in_the_rest(uow: UnitOfWork) -> None:
        """So that a turn still ends, though one of those who follow it cannot."""
        uow.tolerate()
        uow.react(lambda uow, _: _take_in(uow, run_id, delivery_id, payload, report), None)

    await app.db.write(take_in_the_rest)
    return None


def _report_dropped(uow: UnitOfWork, run_id: str) -> None:
    run = get_run(uow, run_id)
    title = f"{run.agent} sent a hook call of over {LARGEST_CALL // 2**20} MiB"
    body = "It was dropped, so the run's activity has a gap, and its status may be out of date."
    about = Event(**run.subjects())
    notify(uow, f"hook-dropped:{run.launch_id}", Level.WARNING, title, body, about=about)


def _take_in(
    uow: UnitOfWork, run_id: str, delivery_id: str, payload: Json, report: Report | None = None
) -> HookCall:
    run = get_run(uow, run_id)
    adapter = agents.adapter_of(uow.settings, run)
    call = HookCall(run, adapter, report or adapter.hooks.read(payload), delivery_id)
    earlier = uow.session.get(HookDelivery, (run.id, delivery_id))
    if earlier or run.process is Process.ENDED:
        return call
    if run.process is Process.PENDING:
        if not RunFiles(uow.home, run.id, run.launch_id).was_claimed:
            return call  # a straggler of the launch before
        launcher.record_launched(uow, run.id)
    uow.session.add(HookDelivery(run_id=run.id, id=delivery_id))
    _follow_conversation(run, call.report)
    detail = _apply(uow, run, call.report)
    for handler in uow.plugins.get(HOOK_HANDLERS):
        uow.react(handler.follow, call)
    if isinstance(call.report.signal, TurnEnded) and not detail:
        status.settle(uow, run)
    elif isinstance(call.report.signal, SubagentFinished) and _outlasted_turn(uow, call):
        run.busy = False
        status.settle(uow, run)
    status.refresh(uow, run, detail)
    return call


def _outlasted_turn(uow: UnitOfWork, call: HookCall) -> bool:
    """Whether only subagents have been at work since the turn ended, so that no Stop will come."""
    if call.adapter.subagent_wakes_parent or not call.run.busy:
        return False
    feed = sa.select(EventRow.data).filter_by(run_id=call.run.id, type=RunActivity.type)
    feed = feed.order_by(EventRow.id.desc()).limit(1)
    last = uow.session.scalar(feed) or {}
    own = uow.session.scalar(feed.where(EventRow.data["subagent"].as_string().is_(None))) or {}
    ended = own.get("kind") in ("turn_ended", "turn_failed", "interrupted")
    return ended and last.get("subagent") is not None


def parse(body: bytes) -> Json:
    with suppress(ValueError, RecursionError):
        # JavaScript can cut a character in two, and half of one cannot be stored.
        text = json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace")
        if isinstance(payload := json.loads(text), dict):
            return payload
    return {}


def _follow_conversation(run: Run, report: Report) -> None:
    """`/clear` starts a new conversation, and the newest is the one to resume."""
    begins = isinstance(report.signal, ConversationStarted | PromptSubmitted)
    if not (begins and report.conversation_id):
        return
    resuming = run.launch.continuity is Continuity.CONVERSATION and not run.acknowledged
    if run.forks:
        run.forks = report.conversation_id == run.conversation_id
    elif resuming and report.conversation_id != run.conversation_id:
        run.launch.continuity = Continuity.CHECKPOINT
        run.launch.note = f"{run.agent} began a new conversation in place of the earlier one."
    run.conversation_id, run.transcript_path = report.conversation_id, report.transcript_path


def _apply(uow: UnitOfWork, run: Run, report: Report) -> str | None:
    """Update the run's facts and its activity feed. Returns a detail for its status."""

    def feed(kind: ActivityKind, text: str = "", tool: str | None = None) -> None:
        text, by = text[:_LONGEST_TEXT], report.subagent.name if report.subagent else None
        uow.record(RunActivity(kind=kind, text=text, tool=tool, subagent=by, **run.subjects()))

    signal = report.signal
    if signal is None or isinstance(signal, ConversationStarted):
        if signal:
            feed("conversation", report.conversation_id or "")
        return None
    if not run.acknowledged:
        run.acknowledged = True
        uow.record(RunAcknowledged(**run.subjects()))
    match signal:
        case PromptSubmitted(text):
            run.busy, run.complete = True, False
            feed("prompt", text)
        case ToolStarted(tool, summary):
            run.busy, run.complete = True, False
            feed("tool", summary, tool)
        case Asked() | PermissionAsked() | ToolFinished():
            pass
        case TurnEnded(last_message, error):
            run.busy, run.last_message = False, last_message[:_LONGEST_TEXT] or None
            feed("turn_failed" if error else "turn_ended", last_message)
            if error:
                return f"The turn failed ({error[:200]}). {last_message[:500]}".strip()
        case TurnInterrupted():
            run.busy = False
            feed("interrupted")
    return None
