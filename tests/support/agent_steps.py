"""The same act as a step of the scripted model, in each real CLI's own tools."""

import json
import shlex
from pathlib import Path

from tests.support.scripted_model import Step

PHASE_DONE: Step = {"tool": "mcp__dalang__phase_done", "input": {}}
#: The tool that writes a file, the names of its path and text, and the one that reads.
_FILE_TOOLS = {
    "gemini": ("write_file", "file_path", "content", "read_file"),
    "opencode": ("write", "filePath", "content", "read"),
    "copilot": ("create", "path", "file_text", "view"),
    "claude": ("Write", "file_path", "content", "Read"),
}


def read_file(kind: str, path: Path) -> Step:
    _, where, _, tool = _FILE_TOOLS[kind]
    return {"tool": tool, "input": {where: str(path)}}


def write_file(kind: str, path: Path, line: str) -> Step:
    if kind in _FILE_TOOLS:
        tool, where, what, _ = _FILE_TOOLS[kind]
        return {"tool": tool, "input": {where: str(path), what: f"{line}\n"}}
    patch = f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch"
    return {"tool": "apply_patch", "input": patch}


def ask_user(kind: str, text: str, *choices: str) -> Step:
    """Claude Code waits for the answer; Codex goes on, and takes it as a later message."""
    if kind == "codex":
        question = {"title": text, "options": list(choices)}
        return {"tool": "request_user_input_async", "input": {"questions": [question]}}
    options = [{"label": choice, "description": f"Choose {choice}"} for choice in choices]
    part = {"question": text, "header": "Choice", "options": options, "multiSelect": False}
    return {"tool": "AskUserQuestion", "input": {"questions": [part]}}


def touch_with_permission(kind: str, path: Path) -> Step:
    """Create a file outside the worktree, which only `bypass` mode allows unasked."""
    return outside_the_sandbox(kind, f"touch {shlex.quote(str(path))}")


def outside_the_sandbox(kind: str, command: str) -> Step:
    if kind == "claude":
        return {"shell": command, "input": {"dangerouslyDisableSandbox": True}}
    if kind != "codex":
        return {"shell": command}
    asking = {"sandbox_permissions": "require_escalated", "justification": "It is needed"}
    return {"shell": command, "input": asking}


def reply_with(kind: str, value: dict[str, object]) -> Step:
    """The end of a one-shot that was given a schema. With Claude Code it needs every field."""
    if kind == "claude":
        return {"tool": "StructuredOutput", "input": value}
    return {"say": json.dumps(value)}


def delegate(kind: str, job: str, subagent: str | None = None) -> Step:
    """Start a subagent, which works in the background. Script it by the words of `job`."""
    if kind == "claude":
        fields = {"description": "A job", "subagent_type": subagent or "general-purpose"}
        return {"tool": "Agent", "input": {"prompt": job, **fields}}
    name = job.lower().replace(" ", "_")
    fields = {"task_name": name, "fork_turns": "none", "agent_type": subagent or "default"}
    return {"tool": "spawn_agent", "input": {"message": job, **fields}}
