"""Probe Claude Code, and start it."""

from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from dalang.agents.base import Launch, LaunchRequest, OwnMode, PermissionMode
from dalang.agents.catalog import Catalog
from dalang.agents.claude import auto, billing, oneshot, plan_mode, user_state
from dalang.agents.claude.catalog import ClaudeCatalog
from dalang.agents.claude.confinement import ClaudeConfinement
from dalang.agents.claude.hooks import ClaudeHooks
from dalang.agents.claude.launch import build_launch
from dalang.agents.claude.records import ClaudeRecords
from dalang.agents.claude.tui import ClaudeTui
from dalang.agents.claude.user_state import KEY_VARIABLE
from dalang.agents.confinement import Confinement
from dalang.agents.oneshot import OneShotReply, OneShotRequest
from dalang.agents.probe import Login
from dalang.agents.terminal.adapter import TerminalAdapter
from dalang.agents.terminal.screen import Tui


class _AuthStatus(BaseModel):
    logged_in: bool = Field(alias="loggedIn")
    method: str = Field("", alias="authMethod")
    key_source: str | None = Field(None, alias="apiKeySource")
    subscription: str | None = Field(None, alias="subscriptionType")


class ClaudeAdapter(TerminalAdapter):
    kind = "claude"
    title = "Claude Code"
    default_command = ("claude",)
    install_command = "npm install -g @anthropic-ai/claude-code"
    tested_version = "2.1.358"
    confines_one_shots = True
    subagents_since = "2.0.0"
    isolates_subagents = subagent_wakes_parent = True
    most_continuations = 8
    command_mark = "CLAUDE_CODE_EXECPATH"
    confined_in = (PermissionMode.AUTO,)
    how_to_leave = (
        "Commands run in a sandbox, with its own localhost. "
        "`dangerouslyDisableSandbox` asks to leave it."
    )
    allows_in_dialog = False  # they are too many to be sure what a key would allow
    hooks = ClaudeHooks()
    records = ClaudeRecords()

    @property
    def tui(self) -> Tui:
        return ClaudeTui(self.env, self.sandbox_folder)

    @property
    def catalog(self) -> Catalog:
        return ClaudeCatalog(self)

    @property
    def confinement(self) -> Confinement:
        return ClaudeConfinement(self.env)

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

    def own_mode(self, repo: Path) -> OwnMode | None:
        return auto.own_mode(self.command, self.env, repo)

    def one_shot(self, request: OneShotRequest) -> Launch:
        # With `-p` it would bill any key that it finds, even one that the user turned down.
        withheld = billing.withheld(self.env, self.own_variables)
        return replace(oneshot.build(self.command, request), env=withheld)

    def read_one_shot(self, stdout: str) -> OneShotReply:
        return oneshot.read(stdout)
