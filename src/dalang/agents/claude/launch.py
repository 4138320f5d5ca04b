"""The flags, files and environment that start Claude Code for one run."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from dalang.agents.base import ATTACHMENTS, MCP_SERVER, Launch, LaunchRequest, PermissionMode
from dalang.agents.claude import auto, repository_rules, subagents
from dalang.agents.claude.records import STATUS_FILE, status_line
from dalang.agents.claude.user_state import KEY_VARIABLE, UserState
from dalang.agents.hooks import Json
from dalang.agents.permissions import EDITING_COMMANDS, REPORTING_COMMANDS
from dalang.agents.subagents import ISOLATED_FOLDER
from dalang.agents.terminal.hooks import HELD_TIMEOUT, command_hook
from dalang.core.home import write_private

_REPORTED_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "StopFailure",
    "SubagentStart",
    "SubagentStop",
)
_MODE_FLAGS = {
    PermissionMode.AUTO: ("--permission-mode", "acceptEdits"),
    PermissionMode.ASK: ("--permission-mode", "manual"),
    PermissionMode.EDITS: ("--permission-mode", "acceptEdits"),
    PermissionMode.BYPASS: ("--dangerously-skip-permissions",),
}
_MOVED_KEY = "DALANG_ANTHROPIC_API_KEY"
# Inherited when Dalang was started from inside Claude Code; a run is nobody's child session.
_PARENT_MARKS = ("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION")


def build_launch(command: Sequence[str], env: Mapping[str, str], request: LaunchRequest) -> Launch:
    settings = _settings(request) | {"statusLine": status_line(env, request)}
    added = {
        # Skips the trust dialog and saves no trust: the user gave theirs to the project.
        "CLAUDE_CODE_SANDBOXED": "1",
        "CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN": "1",
        **{mark: "" for mark in _PARENT_MARKS if mark in env},
    }
    if request.permission_mode is PermissionMode.BYPASS:
        added["IS_SANDBOX"] = "1"  # else it refuses this mode to root
    user = UserState.load(env)
    if not user.onboarded:
        added["IS_DEMO"] = "1"  # skips the theme picker and the welcome pages
    if (key := env.get(KEY_VARIABLE)) and user.would_ask_about(key):
        # A key in that variable raises a dialog; the same key from a helper does not.
        added |= {KEY_VARIABLE: "", _MOVED_KEY: key}
        settings["apiKeyHelper"] = f"printenv {_MOVED_KEY}"
    permissions = settings["permissions"]
    permissions["allow"] += repository_rules.allowed(request.repo, request.cwd)
    permissions.setdefault("deny", []).append(f"Edit(/{request.folder / subagents.FOLDER}/**)")

    if request.cwd != request.repo:
        permissions["deny"].append("EnterWorktree")  # the work would be on no task's branch
    if request.reach:
        auto.confine(settings, env, request, request.reach)
        if request.reach.exchange:
            added["CLAUDE_CODE_TMPDIR"] = str(request.reach.exchange)

    argv = [*command, *(() if request.keeps_own_mode else _MODE_FLAGS[request.permission_mode])]
    for flag, name, content in (
        ("--mcp-config", "claude-mcp.json", json.dumps(_mcp_config(request))),
        ("--settings", "claude-settings.json", json.dumps(settings)),
        ("--append-system-prompt-file", "claude-instructions.md", request.instructions),
    ):
        write_private(request.folder / name, content)
        argv += [flag, str(request.folder / name)]
    for flag, value in (
        ("--model", request.model),
        ("--effort", request.effort),
        ("--resume", request.resume),
    ):
        argv += [flag, value] if value else []
    if request.resume:  # else it keeps the instructions that the conversation began with
        argv.append("--system-prompt-snapshot=off")
        argv += ["--fork-session"] if request.forks else []
    argv += subagents.run_flags(request)
    writes = _places_to_write(request) if request.sandboxed else []
    return Launch(argv, added, stdin=request.prompt_file, writes=writes)


def _places_to_write(request: LaunchRequest) -> list[Path]:
    (status := request.folder / STATUS_FILE).touch()
    (isolated := request.folder / ISOLATED_FOLDER).mkdir(exist_ok=True)
    return [status, isolated]


def _mcp_config(request: LaunchRequest) -> Json:
    program, *arguments = request.mcp_command
    server = {
        "command": program,
        "args": arguments,
        "timeout": HELD_TIMEOUT * 1000,
        "alwaysLoad": True,  # else the model must search for these tools before it can call one
    }
    return {"mcpServers": {MCP_SERVER: server}}


def _settings(request: LaunchRequest) -> Json:
    hooks = {event: [command_hook(request.hook_command)] for event in _REPORTED_EVENTS}
    hooks["PermissionRequest"] = [command_hook(request.held_hook_command, HELD_TIMEOUT)]
    if request.holds_turn_end:
        hooks["Stop"] = [command_hook(request.held_hook_command, HELD_TIMEOUT)]
    return {
        "hooks": hooks | subagents.isolation_hooks(request),
        "permissions": {"allow": _allowed(request)},
        "skipDangerousModePermissionPrompt": True,
        "enableAllProjectMcpServers": True,
        # Where its judge cannot be reached, as behind a gateway, it opens a dialog with no hook.
        "useAutoModeDuringPlan": False,
    }


def _allowed(request: LaunchRequest) -> list[str]:
    rules = [f"mcp__{MCP_SERVER}", *(f"Bash({command} *)" for command in REPORTING_COMMANDS)]
    rules.append(f"Read(/{request.folder / ATTACHMENTS}/**)")  # `//` starts an absolute path
    if request.permission_mode is PermissionMode.EDITS:
        rules += [f"Bash({command} *)" for command in (*EDITING_COMMANDS, *request.free_programs)]
        # In a rule these signs mean something else, so such a command is left to `is_free`.
        rules += [f"Bash({c})" for c in request.free_commands if c and not set(c) & set("*()\\\n")]
    return rules
