"""Until its plan is approved, a task's agent may read, ask, and write only planning documents."""

import json
import re
from pathlib import Path

from dalang.agents.base import CHECKPOINT_FILE, MCP_SERVER, Adapter
from dalang.agents.read_only import why_not_only_reading
from dalang.agents.signals import Report, ToolStarted
from dalang.agents.subagents import MCP_PREFIX
from dalang.core.home import write_private
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.methods.api import methods
from dalang.runs.runs.api import Run, RunFiles, RunKind, ToolGuard, adapter_of
from dalang.work.tasks.models import Task

WRITING_TOOLS = ("Write", "Edit", "NotebookEdit", "apply_patch")

_SHELL_TOOLS = ("Bash", "Monitor")
_OWN_COMMANDS = ("dalang ask", "dalang phase", "dalang checkpoint")
#: No hook says whether an MCP tool changes anything, so only one whose name says so is a reader.
_READER = r"(get|list|read|search)(?![a-z])(?!.*([_-](and|or)[_-]|(And|Or)[A-Z]))"
_ACTING_MCP_TOOL = rf"{MCP_PREFIX}(?!{MCP_SERVER}__|.+?__{_READER}).*"
_RULE = "The user has not approved your plan yet, so nothing may be changed."
_AWAY = f"{_RULE} Dalang cannot be reached to check this call. Try it again in a moment."


def planning_task(uow: UnitOfWork, run: Run) -> Task | None:
    """The run's task, if that has yet to get its plan approved."""
    task = uow.session.get(Task, run.task_id) if run.task_id and run.kind is RunKind.TASK else None
    return task if task and task.needs_plan else None


def make_guard(uow: UnitOfWork, run: Run) -> ToolGuard | None:
    if planning_task(uow, run) is None:
        return None
    root = run.cwd(uow.home).resolve()
    has_rg_config = bool(adapter_of(uow.settings, run).env.get("RIPGREP_CONFIG_PATH"))

    def guard(call: ToolStarted, _report: Report) -> str | None:
        if re.fullmatch(_ACTING_MCP_TOOL, call.tool):
            return f"{_RULE} Until then, MCP tools may only get, list, read or search."
        if call.tool in _SHELL_TOOLS:
            why = why_not_only_reading(call.subject, _OWN_COMMANDS, has_rg_config=has_rg_config)
            return why and f"{_RULE} Until then, only commands that read can run. {why}"
        if call.tool in WRITING_TOOLS and not _is_planning(call.subject, root):
            return f"{_RULE} Present the plan first."
        return None

    return guard


def _is_planning(files: str, root: Path) -> bool:
    folders = [root / f for m in methods().values() for f in (m.spec_folder, m.plan_folder)]

    def is_document(path: Path) -> bool:
        # Claude Code keeps the plan of its plan mode in a folder named `plans`.
        placed = path.parent.name == "plans" or any(map(path.is_relative_to, folders))
        return path == root / CHECKPOINT_FILE or (placed and path.suffix == ".md")

    names = files.split("\n")
    return all("\0" not in name and is_document((root / name).resolve()) for name in names)


def close_when_away(files: RunFiles, adapter: Adapter | None) -> None:
    """A CLI lets a tool run when its hook says nothing. None opens the way again."""
    if adapter is None:
        files.closed_for_plan.unlink(missing_ok=True)
        return
    closed = adapter.hooks.refusal(_AWAY, tools=(*_SHELL_TOOLS, *WRITING_TOOLS, _ACTING_MCP_TOOL))
    write_private(files.closed_for_plan, json.dumps(closed))
