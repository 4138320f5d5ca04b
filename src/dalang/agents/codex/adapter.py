"""Probe Codex, and start it."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dalang.agents.base import Launch, LaunchRequest, OwnMode, PermissionMode
from dalang.agents.catalog import Catalog
from dalang.agents.codex import oneshot, sandbox
from dalang.agents.codex.catalog import CodexCatalog, read_upgrades
from dalang.agents.codex.config import Provider, home_of, read_config
from dalang.agents.codex.confinement import CodexConfinement
from dalang.agents.codex.hooks import CodexHooks
from dalang.agents.codex.launch import ENDLESS_RETRIES, build_launch
from dalang.agents.codex.records import CodexRecords
from dalang.agents.codex.tui import CodexTui
from dalang.agents.confinement import Confinement
from dalang.agents.oneshot import OneShotReply, OneShotRequest
from dalang.agents.probe import Login
from dalang.agents.terminal.adapter import TerminalAdapter
from dalang.agents.terminal.screen import Tui
from dalang.core.errors import DalangError

_PROVIDER_FLAGS = {"--oss", "-p", "--profile", "-c", "--config"}


class CodexAdapter(TerminalAdapter):
    kind = "codex"
    title = "Codex"
    default_command = ("codex",)
    install_command = "npm install -g @openai/codex"
    tested_version = "0.177.3"
    command_mark = "CODEX_THREAD_ID"
    subagents_since = "0.151.0"
    confined_in = (PermissionMode.AUTO, PermissionMode.EDITS, PermissionMode.ASK)
    hooks = CodexHooks()
    records = CodexRecords()

    @property
    def tui(self) -> Tui:
        return CodexTui()

    @property
    def catalog(self) -> Catalog:
        return CodexCatalog(self)

    @property
    def confinement(self) -> Confinement:
        return CodexConfinement(self.env)

    async def find_login(self) -> Login:
        try:
            config = read_config(self.env)
        except ValueError:
            file = home_of(self.env) / "config.toml"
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

    def own_mode(self, repo: Path) -> OwnMode | None:
        with suppress(ValueError):
            return sandbox.own_mode(self.command, dict(read_config(self.env)))
        return None

    async def prepare(self, request: LaunchRequest) -> Launch:
        upgrades, can_give_up = await asyncio.gather(
            self._model_upgrades(), self._has_feature(ENDLESS_RETRIES)
        )
        request = replace(request, is_retried=request.is_retried and can_give_up)
        return build_launch(self.command, home_of(self.env), request, upgrades)

    async def _has_feature(self, name: str) -> bool:
        """A version that lacks it refuses to start if it is named."""
        with suppress(DalangError):
            return name.encode() in (await self.ask_cli("features", "list")).stdout.split()
        return False

    async def _model_upgrades(self) -> dict[str, str]:
        try:
            return read_upgrades((await self.ask_cli("debug", "models")).stdout)
        except DalangError:
            return {}  # at worst a dialog opens, and the inbox points to it

    def one_shot(self, request: OneShotRequest) -> Launch:
        return oneshot.build(self.command, request)

    def read_one_shot(self, stdout: str) -> OneShotReply:
        return oneshot.read(stdout)
