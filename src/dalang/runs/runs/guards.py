"""Refusing a tool call. Guards are made once and kept in memory, since the agent is waiting."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from dalang.agents.base import Adapter
from dalang.agents.signals import Report, ToolStarted
from dalang.agents.subagents import SubagentSpec
from dalang.core.app import App
from dalang.core.failures import log_failure
from dalang.core.home import write_private
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs import agents
from dalang.runs.runs.events import ToolRefused
from dalang.runs.runs.files import RunFiles
from dalang.runs.runs.points import TOOL_GUARDS, ToolGuard
from dalang.runs.runs.service import get_run

_AWAY = (
    "Dalang cannot be reached, and without it a read-only subagent may use no tool. Try once more, "
    "then report what you have."
)
_UNJUDGED = "Dalang could not judge this call. Check its input, and try it another way."


@dataclass(frozen=True)
class Guarded:
    adapter: Adapter
    guards: Sequence[ToolGuard]

    def refusal(self, report: Report) -> str | None:
        if not isinstance(call := report.signal, ToolStarted):
            return None
        try:
            return next(filter(None, (guard(call, report) for guard in self.guards)), None)
        except Exception as error:  # a failed hook would let the tool run
            log_failure("tool_guard_failed", error, tool=call.tool)
            return _UNJUDGED


@dataclass
class _Slot:
    guarded: Guarded | None = None


def _known(_app: App) -> dict[str, _Slot]:
    return {}


async def of_run(app: App, run_id: str) -> Guarded:
    """What was read before a `forget` goes into the slot that it took away, and is read again."""
    known = app.resource(_known)
    while (slot := known.setdefault(run_id, _Slot())).guarded is None:
        slot.guarded = await app.db.read(_make, run_id)
    return slot.guarded


def forget(app: App, run_id: str) -> None:
    """Its guards are made afresh for its next call."""
    app.resource(_known).pop(run_id, None)


def _make(uow: UnitOfWork, run_id: str) -> Guarded:
    run = get_run(uow, run_id)
    made = (make(uow, run) for make in uow.plugins.get(TOOL_GUARDS))
    return Guarded(agents.adapter_of(uow.settings, run), list(filter(None, made)))


def record_refusal(uow: UnitOfWork, run_id: str, report: Report, reason: str) -> None:
    call = report.entries[0].key if report.entries else ""
    uow.record(ToolRefused(reason=reason, call=call, **get_run(uow, run_id).subjects()))


def close_when_away(files: RunFiles, adapter: Adapter, subagents: Sequence[SubagentSpec]) -> None:
    """A CLI lets a tool run when its hook says nothing, so the link must say no by itself."""
    if readers := [spec.name for spec in subagents if spec.read_only]:
        write_private(files.closed, json.dumps(adapter.hooks.refusal(_AWAY, subagents=readers)))
    else:
        files.closed.unlink(missing_ok=True)
