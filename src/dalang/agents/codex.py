"""Codex."""

import tomlkit

from dalang.agents.base import MCP_SERVER, Json, Launch, LaunchRequest, PermissionMode
from dalang.agents.hooks import HELD_TIMEOUT, QUICK_TIMEOUT, HookCall, HookedAdapter, command_hook
from dalang.agents.probing import Login
from dalang.agents.signals import Signal, TurnInterrupted

_REPORTED_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "Interrupt",
)


class CodexAdapter(HookedAdapter):
    kind = "codex"
    title = "Codex"
    default_command = ("codex",)
    install_command = "npm install -g @openai/codex"
    tested_version = "0.177.3"

    async def find_login(self) -> Login:
        return Login()

    async def prepare(self, request: LaunchRequest) -> Launch:
        program, *arguments = request.mcp_command
        config: Json = {
            "projects": {str(request.repo): {"trust_level": "trusted"}},
            "developer_instructions": request.instructions,
            f"mcp_servers.{MCP_SERVER}": {
                "command": program,
                "args": arguments,
                "tool_timeout_sec": HELD_TIMEOUT,
                "default_tools_approval_mode": "approve",
            },
            "hooks.PermissionRequest": [command_hook(request.held_hook_command, HELD_TIMEOUT)],
        }
        for event in _REPORTED_EVENTS:
            config[f"hooks.{event}"] = [command_hook(request.hook_command, QUICK_TIMEOUT)]
        argv = [*self.command, *(["resume"] if request.resume else [])]
        argv += [
            "--no-daemon",
            "--no-alt-screen",
            "--dangerously-bypass-hook-trust",
            "-C",
            str(request.cwd),
        ]
        if request.permission_mode is PermissionMode.BYPASS:
            argv += ["--dangerously-bypass-approvals-and-sandbox"]
        else:
            argv += ["-a", "on-request", "-s", "workspace-write", "--add-dir", str(request.git_dir)]
        for key, value in config.items():
            argv += ["-c", f"{key}={_toml(value)}"]
        argv += ["--", *([request.resume] if request.resume else [])]
        if request.prompt_file:
            argv.append(request.prompt_file.read_text())
        return Launch(argv)

    def own_signal(self, call: HookCall) -> Signal | None:
        return TurnInterrupted() if call.hook_event_name == "Interrupt" else None


def _toml(value: object) -> str:
    """One TOML value on one line."""
    holder = tomlkit.array()
    holder.append(value)
    return holder.as_string()[1:-1]
