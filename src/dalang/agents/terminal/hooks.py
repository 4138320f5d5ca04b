"""The hook protocol that Claude Code and Codex share: the same inputs and the same replies."""

import json
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from dalang.agents.conversation import Entry, one_line
from dalang.agents.hooks import ContinueTurn, Decide, HookReply, Hooks, Json, RefuseTool
from dalang.agents.signals import (
    ConversationStarted,
    PermissionAsked,
    PromptSubmitted,
    Report,
    Route,
    Signal,
    Subagent,
    SubagentFinished,
    SubagentStarted,
    ToolFinished,
    ToolStarted,
    TurnEnded,
    fingerprint,
)
from dalang.agents.subagents import DELEGATE, MCP_PREFIX
from dalang.agents.terminal.receipts import acknowledges
from dalang.agents.terminal.screen import as_plain_words

#: Seconds for which a CLI lets a question wait. Its timers overflow at about 24 days.
HELD_TIMEOUT = 14 * 86_400
_QUICK_TIMEOUT = 30

_PATCHED_FILE = re.compile(r"^\s*\*\*\* (?:\w+ File|Move to): (.+)$", re.MULTILINE)
_WAITING_TOOL = re.compile(r"(wait|wait_agent|sleep|write_stdin|TaskOutput|BashOutput)$")
_SUBJECT_FIELDS = ("command", "file_path", "notebook_path", "url", "query", "pattern", "path")


def subject_of(tool: str, given: Json) -> str:
    """What a tool acts on: its command, its files, or else all of its input."""
    if tool == "apply_patch":
        return "\n".join(_PATCHED_FILE.findall(str(given.get("command"))))
    for name in () if tool.startswith(MCP_PREFIX) else _SUBJECT_FIELDS:
        if isinstance(value := given.get(name), str):
            return value
    return json.dumps(given, ensure_ascii=False, sort_keys=True)


class HookCall(BaseModel):
    """The fields of a hook's input that we use."""

    hook_event_name: str
    session_id: str | None = None
    transcript_path: str | None = None
    agent_id: str | None = None
    agent_type: str | None = None
    model: Any = None
    prompt: str = ""
    tool_use_id: str = ""
    tool_name: str = ""
    tool_input: Json = {}
    tool_response: Any = None
    last_assistant_message: str | None = None
    error: Any = None
    background_tasks: Any = None

    @property
    def is_mcp(self) -> bool:
        return self.tool_name.startswith(MCP_PREFIX)

    @property
    def subject(self) -> str:
        return subject_of(self.tool_name, self.tool_input)

    @property
    def summary(self) -> str:
        return one_line(self.subject)

    @property
    def fingerprint(self) -> str:
        """Ties a permission request to its tool call, for which the CLIs give no shared id."""
        return fingerprint(self.tool_name, self.subject)

    @property
    def delegate(self) -> str:
        return str(self.tool_input.get("subagent_type") or self.tool_input.get("agent_type") or "")

    @property
    def digest(self) -> str:
        if _WAITING_TOOL.search(self.tool_name):
            return ""
        return fingerprint(self.tool_name, json.dumps(self.tool_input, sort_keys=True))

    def permission(self, route: Route) -> PermissionAsked:
        detail = "\n".join(
            f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for name, value in self.tool_input.items()
        )
        subject = "" if self.is_mcp else self.subject
        leaves = bool(self.tool_input.get("dangerouslyDisableSandbox"))
        return PermissionAsked(
            self.tool_name, self.summary, detail, self.fingerprint, subject, route, leaves
        )


def command_hook(argv: Sequence[str], timeout: int = _QUICK_TIMEOUT) -> Json:
    return {"hooks": [{"type": "command", "command": shlex.join(argv), "timeout": timeout}]}


def event_reply(event: str, **fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


class TerminalHooks(Hooks, ABC):
    @abstractmethod
    def own_signal(self, call: HookCall) -> Signal | None:
        """Read what only this CLI says. None leaves the call to the shared reading."""

    @abstractmethod
    def known_as(self, tool: str) -> str:
        """See `ToolStarted.known_as`."""

    @abstractmethod
    def as_written(self, command: str) -> str:
        """A shell command without what Dalang's own hook has added to it."""

    def entries(self, call: HookCall) -> list[Entry]:
        """See `Report.entries`."""
        return []

    def read(self, payload: Json) -> Report:
        try:
            call = HookCall.model_validate(payload)
            if isinstance(command := call.tool_input.get("command"), str):
                call.tool_input = {**call.tool_input, "command": self.as_written(command)}
            signal = self.own_signal(call) or _shared_signal(call, self.known_as(call.tool_name))
        except ValidationError:
            return Report(None)
        subagent = Subagent(call.agent_id, call.agent_type or "") if call.agent_id else None
        model = call.model if isinstance(call.model, str) else None
        entries = tuple(self.entries(call))
        return Report(signal, call.session_id, call.transcript_path, subagent, model, entries)

    def write(self, payload: Json, reply: HookReply) -> Json:
        match reply:
            case Decide(allow, reason):
                denial = {"behavior": "deny", "message": reason or "The user refused this."}
                decision = {"behavior": "allow"} if allow else denial
                return event_reply("PermissionRequest", decision=decision)
            case RefuseTool(reason):
                return event_reply(
                    "PreToolUse", permissionDecision="deny", permissionDecisionReason=reason
                )
            case ContinueTurn(instruction):
                return {"decision": "block", "reason": instruction}
        return {}

    def refusal(
        self, reason: str, *, tools: Iterable[str] = (), subagents: Iterable[str] = ()
    ) -> Json:
        marks = [*({"tool_name": n} for n in tools), *({"agent_type": n} for n in subagents)]
        calls = [{"hook_event_name": "PreToolUse", **mark} for mark in marks]
        return {"calls": calls, "reply": self.write({}, RefuseTool(reason))}

    def acknowledges(self, prompt: str, sent: str, *, was_interrupted: bool) -> bool:
        return acknowledges(prompt, as_plain_words(sent), follows_a_prompt=was_interrupted)


def _shared_signal(call: HookCall, known_as: str) -> Signal | None:
    match call.hook_event_name:
        case "SessionStart":
            return ConversationStarted()
        case "UserPromptSubmit":
            return PromptSubmitted(call.prompt)
        case "PreToolUse":
            subject = call.delegate if known_as == DELEGATE else call.subject
            return ToolStarted(call.tool_name, call.summary, call.digest, known_as, subject)
        case "PostToolUse" | "PostToolUseFailure":
            return ToolFinished(call.tool_name, call.summary, call.fingerprint)
        case "SubagentStart":
            return SubagentStarted()
        case "SubagentStop":
            return SubagentFinished(call.last_assistant_message or "")
        case "Stop":
            return TurnEnded(call.last_assistant_message or "")
    return None
