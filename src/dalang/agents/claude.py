"""Claude Code."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from dalang.agents.base import (
    CHECKPOINT_FILE,
    MCP_SERVER,
    Json,
    Launch,
    LaunchRequest,
    PermissionMode,
    StateFiles,
)
from dalang.agents.hooks import (
    HELD_TIMEOUT,
    QUICK_TIMEOUT,
    HookCall,
    HookedAdapter,
    command_hook,
    event_reply,
    fingerprint,
)
from dalang.agents.probing import Login
from dalang.agents.signals import Asked, Choice, QuestionPart, Signal, ToolFinished, TurnEnded
from dalang.core.home import write_private

_QUESTION_TOOL = "AskUserQuestion"
_REPORTED_EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "StopFailure",
)
_MODE_FLAGS = {
    PermissionMode.ASK: ("--permission-mode", "manual"),
    PermissionMode.EDITS: ("--permission-mode", "acceptEdits"),
    PermissionMode.BYPASS: ("--dangerously-skip-permissions",),
}


class _Question(BaseModel):
    question: str
    header: str = ""
    options: tuple[Choice, ...] = ()
    multiple: bool = Field(False, alias="multiSelect")


class _Questions(BaseModel):
    questions: list[_Question] = Field(min_length=1)

    @property
    def texts(self) -> list[str]:
        return [part.question for part in self.questions]


class _Answered(BaseModel):
    answers: dict[str, str]


class _AuthStatus(BaseModel):
    logged_in: bool = Field(alias="loggedIn")
    method: str = Field("", alias="authMethod")
    key_source: str | None = Field(None, alias="apiKeySource")
    subscription: str | None = Field(None, alias="subscriptionType")


class _SessionState(BaseModel):
    session_id: str = Field(alias="sessionId")
    status: str = ""


class ClaudeAdapter(HookedAdapter):
    kind = "claude"
    title = "Claude Code"
    default_command = ("claude",)
    install_command = "npm install -g @anthropic-ai/claude-code"
    tested_version = "2.1.358"

    async def find_login(self) -> Login:
        said = await self.ask_cli("auth", "status")
        try:
            status = _AuthStatus.model_validate_json(said.stdout)
        except ValidationError:
            return Login(warning="`claude auth status` did not say which login is in use.")
        if not status.logged_in:
            return Login(problem="Claude Code is not logged in. Run `claude auth login`.")
        if status.key_source == "ANTHROPIC_API_KEY":
            return Login(
                "the API key in ANTHROPIC_API_KEY",
                warning="ANTHROPIC_API_KEY is set, so runs are billed to that key by the token, "
                "even if you have a subscription. To use the subscription, unset it and restart "
                "Dalang.",
            )
        if status.key_source:
            return Login(f"an API key from {status.key_source}")
        if status.subscription:
            return Login(f"your Claude {status.subscription} subscription")
        return Login(status.method)

    async def prepare(self, request: LaunchRequest) -> Launch:
        argv = [*self.command, *_MODE_FLAGS[request.permission_mode]]
        for flag, name, content in (
            ("--mcp-config", "claude-mcp.json", json.dumps(_mcp_config(request))),
            ("--settings", "claude-settings.json", json.dumps(_settings(request))),
            ("--append-system-prompt-file", "claude-instructions.md", request.instructions),
        ):
            write_private(request.folder / name, content)
            argv += [flag, str(request.folder / name)]
        if request.resume:
            argv += ["--resume", request.resume]
        env = {
            # Skips the trust dialog and saves no trust: the user gave theirs to the project.
            "CLAUDE_CODE_SANDBOXED": "1",
            "CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN": "1",
        }
        if request.permission_mode is PermissionMode.BYPASS:
            env["IS_SANDBOX"] = "1"  # else it refuses this mode to root
        return Launch(argv, env, stdin=request.prompt_file)

    def own_signal(self, call: HookCall) -> Signal | None:
        if call.hook_event_name == "StopFailure":
            return TurnEnded(call.last_assistant_message or "", error=str(call.error or "unknown"))
        if call.tool_name != _QUESTION_TOOL or call.hook_event_name == "PreToolUse":
            return None
        asked = _Questions.model_validate(call.tool_input)
        mark = fingerprint(*asked.texts)
        if call.hook_event_name == "PermissionRequest":
            parts = (
                QuestionPart(part.question, part.header, part.options, part.multiple)
                for part in asked.questions
            )
            return Asked(tuple(parts), mark)
        answers = None
        if call.hook_event_name == "PostToolUse":
            given = _Answered.model_validate(call.tool_response).answers
            answers = tuple(given.get(text, "") for text in asked.texts)
        return ToolFinished(call.tool_name, asked.texts[0], mark, answers)

    def answer_reply(self, payload: Json, answers: Sequence[str]) -> Json:
        asked = payload["tool_input"]
        by_question = dict(zip(_Questions.model_validate(asked).texts, answers, strict=True))
        decision = {"behavior": "allow", "updatedInput": {**asked, "answers": by_question}}
        return event_reply("PermissionRequest", decision=decision)

    def state_files(self) -> StateFiles:
        home = Path(self.env.get("HOME") or Path.home())
        return StateFiles(Path(self.env.get("CLAUDE_CONFIG_DIR") or home / ".claude") / "sessions")

    def is_idle(self, conversation_id: str) -> bool:
        statuses = set()
        for file in self.state_files().folder.glob("*.json"):
            try:
                state = _SessionState.model_validate_json(file.read_bytes())
            except (OSError, ValidationError):
                continue  # removed, or half written, as we read it
            if state.session_id == conversation_id:
                statuses.add(state.status)
        return statuses == {"idle"}


def _mcp_config(request: LaunchRequest) -> Json:
    program, *arguments = request.mcp_command
    server = {"command": program, "args": arguments, "timeout": HELD_TIMEOUT * 1000}
    return {"mcpServers": {MCP_SERVER: server}}


def _settings(request: LaunchRequest) -> Json:
    hooks = {
        event: [command_hook(request.hook_command, QUICK_TIMEOUT)] for event in _REPORTED_EVENTS
    }
    hooks["PermissionRequest"] = [command_hook(request.held_hook_command, HELD_TIMEOUT)]
    allow = [f"mcp__{MCP_SERVER}", *(f"Bash(dalang {c} *)" for c in ("ask", "phase", "checkpoint"))]
    if request.permission_mode is PermissionMode.EDITS:
        allow += ["Bash(git add *)", "Bash(git commit *)", f"Edit({CHECKPOINT_FILE})"]
        allow += [f"Bash({command})" for command in request.free_commands]
    return {
        "hooks": hooks,
        "permissions": {"allow": allow},
        "skipDangerousModePermissionPrompt": True,
        "enableAllProjectMcpServers": True,
    }
