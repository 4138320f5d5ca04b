"""Hold each subagent to its tools, its mentions and its policy."""

from dalang.agents.read_only import why_not_reading
from dalang.agents.signals import Report, ToolStarted
from dalang.agents.subagents import DELEGATE, MCP_PREFIX, SubagentSpec
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Run, ToolGuard, adapter_of
from dalang.work.subagents.assignment import members_of

_FILE_READERS = {"Read", "Grep", "Glob"}


def make_guard(uow: UnitOfWork, run: Run) -> ToolGuard | None:
    specs = {member.spec.name: member.spec for member in members_of(uow, run) or ()}
    has_rg_config = bool(adapter_of(uow.settings, run).env.get("RIPGREP_CONFIG_PATH"))

    def guard(call: ToolStarted, report: Report) -> str | None:
        spec = specs.get(report.subagent.name) if report.subagent else None
        return refusal(spec, call, has_rg_config=has_rg_config) if spec else None

    return guard if specs else None


def refusal(spec: SubagentSpec, call: ToolStarted, *, has_rg_config: bool) -> str | None:
    tool, tools = call.known_as, set(spec.tools)
    who = f"The subagent {spec.name}" + (" is read-only, and" if spec.read_only else "")
    if not tool:
        return None
    if tool == DELEGATE:
        if call.subject in spec.mentions:
            return None
        return f"{who} may delegate only to: {', '.join(spec.mentions) or 'nobody'}."
    # Codex reads files through its shell, so a reader gets that much of it.
    only_reads = spec.read_only or "Bash" not in tools
    if tool == "Bash" and only_reads and tools & {"Bash", *_FILE_READERS}:
        why = why_not_reading(call.subject, has_rg_config=has_rg_config)
        return why and f"{who} may run only plain reading commands. {why}"
    if tool in tools or (tool == "Edit" and "Write" in tools) or _is_of_server(tool, tools):
        return None
    return f"{who} may not use {call.tool}."


def _is_of_server(tool: str, tools: set[str]) -> bool:
    """Codex spells a hyphen in a server's name as an underscore."""
    servers = (f"{name}__".replace("-", "_") for name in tools if name.startswith(MCP_PREFIX))
    return tool.replace("-", "_").startswith(tuple(servers))
