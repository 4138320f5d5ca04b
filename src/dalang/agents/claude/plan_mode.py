"""Claude Code's plan mode: starting in it, reading its plan, and leaving it again."""

from dataclasses import replace
from pathlib import Path

from dalang.agents.base import Launch, LaunchRequest
from dalang.agents.hooks import Json
from dalang.agents.signals import PLAN, PlanProposed, Signal, ToolFinished
from dalang.agents.terminal.hooks import HookCall, event_reply
from dalang.core.home import write_private
from dalang.system.plain_files import read_plain

TOOL = "ExitPlanMode"

_MODE_FILE = "claude-mode"
_MODE_FLAG, _BYPASS_FLAG = "--permission-mode", "--dangerously-skip-permissions"


def arrange(launch: Launch, request: LaunchRequest) -> Launch:
    """Note the launch's permission mode, and put plan mode before it if that is asked for."""
    argv, mode = list(launch.argv), ""
    planning = [_MODE_FLAG, "plan"]
    if _BYPASS_FLAG in argv:
        mode = "bypassPermissions"
        argv = [word for word in argv if word != _BYPASS_FLAG]
        argv += ["--allow-dangerously-skip-permissions", *planning]
    elif _MODE_FLAG in argv:
        at = len(argv) - 1 - argv[::-1].index(_MODE_FLAG)  # the last one counts
        mode, argv[at : at + 2] = argv[at + 1], planning
    write_private(request.folder / _MODE_FILE, {"manual": "default"}.get(mode, mode))
    return replace(launch, argv=argv) if request.plans_first else launch


def signal(call: HookCall) -> Signal | None:
    match call.hook_event_name:
        case "PermissionRequest":
            return PlanProposed(str(call.tool_input.get("plan") or ""))
        case "PostToolUse":
            return ToolFinished(TOOL, "", PLAN, ("approve",))
        case "PostToolUseFailure":
            return ToolFinished(TOOL, "", PLAN)
    return None


def approval(payload: Json, folder: Path) -> Json:
    # Without `updatedInput` the CLI takes the reply and leaves its dialog open.
    decision = {"behavior": "allow", "updatedInput": payload["tool_input"]}
    if mode := read_plain(folder / _MODE_FILE).decode():
        decision["updatedPermissions"] = [
            {"type": "setMode", "mode": mode, "destination": "session"}
        ]
    return event_reply("PermissionRequest", decision=decision)
