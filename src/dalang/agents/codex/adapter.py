"""Probe Codex, start it, and read its hooks."""

import asyncio
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dalang.agents.base import (
    MCP_SERVER,
    InputBox,
    Json,
    Launch,
    LaunchRequest,
    OwnMode,
    PermissionMode,
    Screen,
)
from dalang.agents.catalog import ModelInfo, Skills
from dalang.agents.codex import (
    catalog,
    confinement,
    oneshot,
    questions,
    records,
    sandbox,
    subagents,
)
from dalang.agents.codex.config import Config, Provider
from dalang.agents.codex.launch import ENDLESS_RETRIES, build_launch
from dalang.agents.confinement import Needs
from dalang.agents.hooks import HookCall, HookedAdapter
from dalang.agents.oneshot import OneShotReply, OneShotRequest
from dalang.agents.probing import Login
from dalang.agents.records import Quota, Record
from dalang.agents.screen import plain_lines, read_input_box
from dalang.agents.signals import Dialog, Route, Signal, TurnInterrupted
from dalang.core.errors import DalangError

_ID_LENGTH = 36  # a UUID ends the name of each log
_PROVIDER_FLAGS = {"--oss", "-p", "--profile", "-c", "--config"}
_PRIVATE = ("auth.json", ".credentials.json", "config.toml", "history.jsonl", "sessions")


class CodexAdapter(HookedAdapter):
    kind = "codex"
    title = "Codex"
    default_command = ("codex",)
    install_command = "npm install -g @openai/codex"
    tested_version = "0.177.3"
    command_mark = "CODEX_THREAD_ID"
    subagents_since = "0.151.0"
    set_aside_key = "C-c"  # Up brings the text back
    confined_in = (PermissionMode.AUTO, PermissionMode.EDITS, PermissionMode.ASK)

    async def find_login(self) -> Login:
        try:
            config = self._config()
        except ValueError:
            file = self._home() / "config.toml"
            # The parser's message could quote a line that holds a key.
            return Login(problem=f"Codex cannot read {file}. Run `codex doctor` to see why.")
        name = config.model_provider
        provider = config.model_providers.get(name, Provider())
        if name == "openai" or provider.requires_openai_auth:
            return await self._openai_login()
        if provider.env_key and not self.env.get(provider.env_key):
            return Login(
                problem=f"Codex's model provider '{name}' needs {provider.env_key}, which is not "
                "set. Set it and run `dalang project env --refresh`, or add it to `env` under "
                f"[agents.{self.name}]."
            )
        return Login(f"the model provider '{name}'")

    async def _openai_login(self) -> Login:
        said = await self.ask_cli("login", "status")
        if said.ok:  # its words are not passed on: they can hold part of a key
            by_key = "API key" in said.complaint
            return Login(
                "an OpenAI API key, billed by the token" if by_key else "your ChatGPT plan"
            )
        if _PROVIDER_FLAGS.intersection(self.command):
            return Login("whichever provider the agent's command selects")
        return self.logged_out("codex login", "CODEX_HOME")

    def login_remedy(self) -> str:
        return self.log_in_again("codex login", "CODEX_HOME")

    def _config(self) -> Config:
        file = self._home() / "config.toml"
        return Config.model_validate(tomllib.loads(file.read_text()) if file.exists() else {})

    def needs(self, folder: Path, *, personal: bool) -> Needs:
        try:
            config = self._config()
        except ValueError:
            config = Config()  # Codex will say what is wrong with it
        return confinement.needs(self.env, config, self._home(), folder, personal=personal)

    def own_mode(self, repo: Path) -> OwnMode | None:
        with suppress(ValueError):
            return sandbox.own_mode(self.command, dict(self._config()))
        return None

    def private_files(self) -> list[Path]:
        return [self._home() / name for name in _PRIVATE]

    def login_variables(self) -> Sequence[str]:
        named = []
        with suppress(ValueError):
            named = [provider.env_key for provider in self._config().model_providers.values()]
        # A project's tests may need the OPENAI_API_KEY that it shares.
        return ["CODEX_*", *(name for name in named if name and name != "OPENAI_API_KEY")]

    def as_written(self, command: str) -> str:
        return sandbox.unwrapped(command)

    def _user(self) -> Path:
        return Path(self.env.get("HOME") or Path.home())

    def _home(self) -> Path:
        return Path(self.env.get("CODEX_HOME") or self._user() / ".codex")

    async def prepare(self, request: LaunchRequest) -> Launch:
        upgrades, can_give_up = await asyncio.gather(
            self._model_upgrades(), self._has_feature(ENDLESS_RETRIES)
        )
        request = replace(request, is_retried=request.is_retried and can_give_up)
        return build_launch(self.command, self._home(), request, upgrades)

    async def _has_feature(self, name: str) -> bool:
        """A version that lacks it refuses to start if it is named."""
        with suppress(DalangError):
            return name.encode() in (await self.ask_cli("features", "list")).stdout.split()
        return False

    async def _model_upgrades(self) -> dict[str, str]:
        try:
            return catalog.read_upgrades((await self.ask_cli("debug", "models")).stdout)
        except DalangError:
            return {}  # at worst a dialog opens, and the inbox points to it

    async def list_models(self) -> list[ModelInfo]:
        return catalog.read_models((await self.ask_cli("debug", "models")).stdout, self._home())

    def installed_skills(self) -> Skills:
        return catalog.skills(self._home(), self._user())

    def one_shot(self, request: OneShotRequest) -> Launch:
        return oneshot.build(self.command, request)

    def read_one_shot(self, stdout: str) -> OneShotReply:
        return oneshot.read(stdout)

    def mcp_servers(self, repo: Path | None) -> list[str]:
        return subagents.mcp_servers(self._home(), repo)

    def mcp_registration(self, command: Sequence[str], env: Mapping[str, str]) -> list[str]:
        variables = (f"--env={name}={value}" for name, value in env.items())
        return [*self.command, "mcp", "add", MCP_SERVER, *variables, "--", *command]

    def mcp_removal(self) -> list[str]:
        return [*self.command, "mcp", "remove", MCP_SERVER]

    def known_as(self, tool: str) -> str:
        return subagents.known_as(tool)

    def own_signal(self, call: HookCall) -> Signal | None:
        if call.hook_event_name == "Interrupt":
            return TurnInterrupted()
        if call.hook_event_name == "PermissionRequest":
            leaves = call.tool_name == "Bash" and "description" in call.tool_input
            return replace(call.permission(Route.KEYS), leaves_sandbox=leaves)
        if call.tool_name in questions.QUESTION_TOOLS:
            return questions.question_signal(call)
        return None

    def answer_reply(self, payload: Json, answers: Sequence[str]) -> Json:
        # Its hooks cannot supply a tool's result, but the model reads why a tool was refused.
        return self.deny_tool_reply(f"The user has already answered: {'; '.join(answers)}")

    def read_record(self, line: bytes) -> Record | None:
        return records.read_record(line)

    def conversation_in(self, transcript: Path) -> str | None:
        return transcript.stem[-_ID_LENGTH:]

    def context_percent(self, folder: Path, transcript_path: str | None) -> float:
        return records.context_percent(Path(transcript_path)) if transcript_path else 0

    def latest_quota(self) -> Quota | None:
        return records.latest_quota(self._home())

    def input_box(self, screen: Screen) -> InputBox:
        # Its menus mark their chosen row as the box is marked, but they hide the cursor.
        return read_input_box(screen, "›") if screen.cursor_visible else InputBox.UNSEEN

    def in_dialog(self, conversation_id: str, screen: Screen) -> bool | None:
        if self.input_box(screen) is InputBox.EMPTY:
            return False
        return (not screen.cursor_visible and questions.has_dialog(plain_lines(screen))) or None

    def showing_dialog(self, screen: Screen, unsettled: Sequence[Dialog]) -> int | None:
        if self.input_box(screen) is not InputBox.UNSEEN:
            return None
        return questions.showing_dialog(plain_lines(screen), unsettled)
