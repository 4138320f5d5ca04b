"""Read Claude Code's hooks and state, and answer its questions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from dalang.agents.base import (
    MCP_SERVER,
    InputBox,
    Json,
    Launch,
    LaunchRequest,
    OwnMode,
    PermissionMode,
    Screen,
    StateFiles,
)
from dalang.agents.catalog import ModelInfo, Skills
from dalang.agents.claude import (
    auto,
    billing,
    catalog,
    confinement,
    oneshot,
    plan_mode,
    records,
    subagents,
    user_state,
)
from dalang.agents.claude.launch import build_launch
from dalang.agents.claude.turns import turn_signal
from dalang.agents.claude.user_state import KEY_VARIABLE
from dalang.agents.confinement import Needs
from dalang.agents.hooks import HookCall, HookedAdapter, event_reply, fingerprint
from dalang.agents.oneshot import OneShotReply, OneShotRequest
from dalang.agents.probing import Login
from dalang.agents.records import Record
from dalang.agents.screen import letters, plain_lines, read_input_box
from dalang.agents.signals import (
    Asked,
    Choice,
    Dialog,
    QuestionPart,
    Route,
    Signal,
    ToolFinished,
)
from dalang.agents.subagents import DELEGATE, MCP_PREFIX, TOOLS

_QUESTION_TOOL = "AskUserQuestion"
_PRIVATE = (".credentials.json", "backups", "history.jsonl", "projects", "settings.json")
_LIMIT_MENU = re.compile(r"(❯ )?\d\. Stop and wait for limit to reset")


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
    answers: dict[str, str] = {}


class _AuthStatus(BaseModel):
    logged_in: bool = Field(alias="loggedIn")
    method: str = Field("", alias="authMethod")
    key_source: str | None = Field(None, alias="apiKeySource")
    subscription: str | None = Field(None, alias="subscriptionType")


class ClaudeAdapter(HookedAdapter):
    kind = "claude"
    title = "Claude Code"
    default_command = ("claude",)
    install_command = "npm install -g @anthropic-ai/claude-code"
    tested_version = "2.1.358"
    set_aside_key = "C-s"
    restores_draft = True
    subagents_since = "2.0.0"
    isolates_subagents = subagent_wakes_parent = True
    most_continuations = 8
    command_mark = "CLAUDE_CODE_EXECPATH"
    confined_in = (PermissionMode.AUTO,)
    how_to_leave = (
        "Commands run in a sandbox, with its own localhost. "
        "`dangerouslyDisableSandbox` asks to leave it."
    )
    allows_by_key = False  # its dialogs are too many to be sure what a key would allow

    async def find_login(self) -> Login:
        withheld = billing.withheld(self.env, self.own_variables)
        said = await self.ask_cli("auth", "status", env=withheld)
        try:
            status = _AuthStatus.model_validate_json(said.stdout)
        except ValidationError:
            return Login(warning="`claude auth status` did not say which login is in use.")
        if not status.logged_in:
            out = self.logged_out("claude auth login", "CLAUDE_CONFIG_DIR")
            other_way = billing.how_to_approve(self.name)
            return Login(problem=f"{out.problem} {other_way}") if withheld else out
        if status.key_source == KEY_VARIABLE:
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

    def login_remedy(self) -> str:
        return self.log_in_again("claude auth login", "CLAUDE_CONFIG_DIR")

    async def prepare(self, request: LaunchRequest) -> Launch:
        withheld = billing.withheld(self.env, self.own_variables)
        launch = build_launch(self.command, {**self.env, **withheld}, request)
        return plan_mode.arrange(replace(launch, env={**launch.env, **withheld}), request)

    def can_resume(self, conversation_id: str, transcript_path: str | None) -> bool:
        return super().can_resume(conversation_id, transcript_path) and user_state.is_own(
            self.env, Path(transcript_path or "")
        )

    def needs(self, folder: Path, *, personal: bool) -> Needs:
        return confinement.needs(self.env, folder, personal=personal)

    def own_mode(self, repo: Path) -> OwnMode | None:
        return auto.own_mode(self.command, self.env, repo)

    def private_files(self) -> list[Path]:
        own = user_state.own_folder(self.env)
        return [user_state.state_file(self.env), *(own / name for name in _PRIVATE)]

    def records_of(self, cwd: Path, repo: Path) -> list[Path]:
        """Its long outputs and its memory. It shortens a long name in a way of its own."""
        every = user_state.own_folder(self.env) / "projects"
        names = [re.sub(r"[^a-zA-Z0-9]", "-", str(folder.resolve())) for folder in (cwd, repo)]
        return [every / name if len(name) <= 200 else every for name in names]

    def login_variables(self) -> Sequence[str]:
        return ("ANTHROPIC_*", "CLAUDE_*", "DALANG_ANTHROPIC_*")

    def as_written(self, command: str) -> str:
        return auto.unmarked(command)

    def one_shot(self, request: OneShotRequest) -> Launch:
        # With `-p` it would bill any key that it finds, even one that the user turned down.
        withheld = billing.withheld(self.env, self.own_variables)
        return replace(oneshot.build(self.command, request), env=withheld)

    def read_one_shot(self, stdout: str) -> OneShotReply:
        return oneshot.read(stdout)

    async def list_models(self) -> list[ModelInfo]:
        withheld = billing.withheld(self.env, self.own_variables)
        said = await self.ask_cli(*catalog.MODELS_FLAGS, env=withheld, stdin=catalog.MODELS_REQUEST)
        return catalog.read_models(said.stdout)

    def installed_skills(self) -> Skills:
        return catalog.skills(user_state.own_folder(self.env))

    def mcp_servers(self, repo: Path | None) -> list[str]:
        return subagents.mcp_servers(self.env, repo)

    def mcp_registration(self, command: Sequence[str], env: Mapping[str, str]) -> list[str]:
        variables = (f"--env={name}={value}" for name, value in env.items())
        return [*self.command, "mcp", "add", "--scope=user", MCP_SERVER, *variables, "--", *command]

    def mcp_removal(self) -> list[str]:
        return [*self.command, "mcp", "remove", "--scope=user", MCP_SERVER]

    def known_as(self, tool: str) -> str:
        # It keeps to a subagent's list itself, so any other tool is one that it needs for its own.
        return tool if tool in (*TOOLS, DELEGATE) or tool.startswith(MCP_PREFIX) else ""

    def own_signal(self, call: HookCall) -> Signal | None:
        if signal := turn_signal(call):
            return signal
        if call.tool_name == _QUESTION_TOOL:
            return _question_signal(call)
        if call.tool_name == plan_mode.TOOL:
            return plan_mode.signal(call)
        return call.permission(Route.REPLY) if call.hook_event_name == "PermissionRequest" else None

    def answer_reply(self, payload: Json, answers: Sequence[str]) -> Json:
        asked = payload["tool_input"]
        by_question = dict(zip(_Questions.model_validate(asked).texts, answers, strict=True))
        decision = {"behavior": "allow", "updatedInput": {**asked, "answers": by_question}}
        return event_reply("PermissionRequest", decision=decision)

    def approve_plan_reply(self, payload: Json, folder: Path) -> Json:
        return plan_mode.approval(payload, folder)

    def read_record(self, line: bytes) -> Record | None:
        return records.read_record(line)

    def subagent_transcripts(self, transcript: Path) -> list[Path]:
        return sorted((transcript.with_suffix("") / "subagents").rglob("*.jsonl"))

    def read_status(self, folder: Path) -> list[Record]:
        return records.read_status(folder)

    def context_percent(self, folder: Path, transcript_path: str | None) -> float:
        return records.context_percent(folder, transcript_path)

    def input_box(self, screen: Screen) -> InputBox:
        return read_input_box(screen, "❯", border="─")

    def shows_needless_menu(self, screen: Screen) -> bool:
        """The one at a usage limit, which outlasts the limit. Dalang does the waiting itself."""
        lines = [line.strip() for line in plain_lines(screen) if line.strip()]
        is_menu = bool(lines) and "esc to cancel" in lines[-1].lower()
        return is_menu and any(map(_LIMIT_MENU.fullmatch, lines[-8:]))

    def state_files(self) -> StateFiles:
        return StateFiles((self.sandbox_folder or user_state.own_folder(self.env)) / "sessions")

    def is_idle(self, conversation_id: str) -> bool:
        return self._status(conversation_id) == "idle"

    def in_dialog(self, conversation_id: str, screen: Screen) -> bool | None:
        status = self._status(conversation_id)
        return {"waiting": True, "busy": False, "idle": False}.get(status or "")

    def showing_dialog(self, screen: Screen, unsettled: Sequence[Dialog]) -> int | None:
        if self.input_box(screen) is not InputBox.UNSEEN:
            return None
        shown = letters("".join(plain_lines(screen)))
        return next((n for n, one in enumerate(unsettled) if letters(_name(one)) in shown), None)

    def _status(self, conversation_id: str) -> str | None:
        folder, is_sandboxed = self.state_files().folder, self.sandbox_folder is not None
        return user_state.conversation_status(folder, conversation_id, is_sandboxed)


def _name(dialog: Dialog) -> str:
    """Words that its dialog shows whole, however narrow the terminal is."""
    if isinstance(dialog, Asked):
        return dialog.parts[0].text[:40]
    if dialog.tool != "Bash":
        return (dialog.subject.rpartition("/")[2] or dialog.tool.rpartition("__")[2])[:40]
    return dialog.subject[:40]


def _question_signal(call: HookCall) -> Signal | None:
    asked = _Questions.model_validate(call.tool_input)
    mark = fingerprint(*asked.texts)
    match call.hook_event_name:
        case "PermissionRequest":
            parts = (
                QuestionPart(part.question, part.header, part.options, part.multiple)
                for part in asked.questions
            )
            return Asked(tuple(parts), mark)
        case "PostToolUse":
            given = _Answered.model_validate(call.tool_response).answers
            answers = tuple(given.get(text, "") for text in asked.texts)
            return ToolFinished(call.tool_name, asked.texts[0], mark, answers)
        case "PostToolUseFailure":
            return ToolFinished(call.tool_name, asked.texts[0], mark)
    return None
