"""Starting an ACP agent, always through the bridge."""

import sys
import tempfile
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from dalang.agents.acp.presets import Preset, preset_of
from dalang.agents.acp.session import AcpSession, inbox_of
from dalang.agents.acp.wire import AcpHooks, AcpRecords, Agent, Findings, Plan, resumable_mark
from dalang.agents.base import Adapter, Launch, LaunchRequest, PermissionMode, Readiness
from dalang.agents.catalog import Catalog, ModelInfo
from dalang.agents.oneshot import OneShotReply, OneShotRequest
from dalang.agents.probe import find_program, not_found
from dalang.agents.session import LiveRun, Session
from dalang.core.errors import DalangError
from dalang.core.home import write_private
from dalang.system import process

_BRIDGE = (sys.executable, "-P", "-E", "-m", "dalang.agents.acp.bridge")
_PROBE_SECONDS = 90  # past the bridge's own limit, which has the better words


class AcpAdapter(Adapter):
    kind = "acp"
    hooks, records = AcpHooks(), AcpRecords()
    has_turns = takes_instructions = reports_usage = True
    confined_in = (PermissionMode.AUTO,)

    @cached_property
    def preset(self) -> Preset:
        return preset_of(self.command) or Preset(self.name, self.command)

    async def probe(self, sandbox: Launch | None = None) -> Readiness:
        if (path := find_program(self)) is None:
            how = f" with `{self.preset.install}`" if self.preset.install else ""
            return not_found(self, f"Install {self.preset.title}{how}")
        found = await self.ask_for_a_session()
        login = None if found.problem else "its own login"
        return Readiness(path, found.version, login, found.problem)

    async def ask_for_a_session(self) -> Findings:
        with tempfile.TemporaryDirectory(prefix="dalang-probe-") as folder:
            argv = self._bridge("probe", self._agent(), Path(folder, "plan.json"))
            try:
                said = await process.run(
                    argv, timeout=_PROBE_SECONDS, env={**self._asking, **self.env}, cwd=Path(folder)
                )
                return Findings.model_validate_json(said.stdout)
            except (DalangError, OSError) as error:
                return Findings(problem=f"{self.preset.title} does not run: {error}")
            except ValidationError:
                return Findings(problem=f"{self.preset.title} does not run: {said.complaint}")

    async def prepare(self, request: LaunchRequest) -> Launch:
        inbox = inbox_of(request.folder, request.launch_id)
        transcripts = request.folder / ("cli" if request.sandboxed else "acp")
        for folder in (inbox, transcripts):
            folder.mkdir(mode=0o700, exist_ok=True)
        enter = [*request.reach.enter] if request.reach else []
        is_confined = request.sandboxed or bool(enter)
        is_auto = request.permission_mode is PermissionMode.AUTO
        plan = Plan(
            **self._agent(request.model, request.effort).model_dump(),
            enter=[*enter, str(request.cwd)] if enter else [],
            mode=PermissionMode.EDITS if is_auto and not is_confined else request.permission_mode,
            resume=request.resume,
            instructions=request.instructions,
            prompt_file=request.prompt_file,
            inbox=inbox,
            transcripts=transcripts,
            hook_command=[*request.hook_command],
            held_hook_command=[*request.held_hook_command],
            mcp_command=[*request.mcp_command],
            holds_turn_end=request.holds_turn_end,
        )
        return Launch(self._bridge("run", plan, inbox.with_suffix(".acp")), self._asking)

    def session(self, run: LiveRun) -> Session:
        return AcpSession(run)

    def login_remedy(self) -> str:
        if self.preset.login:
            return f"Run `{self.preset.login}`, and then try again."
        return f"Log in with {self.preset.title} itself, and then try again."

    def one_shot(self, request: OneShotRequest) -> Launch:
        agent = self._agent(request.model, request.effort)
        return Launch(self._bridge("one-shot", agent, request.folder / "plan.json"), self._asking)

    def read_one_shot(self, stdout: str) -> OneShotReply:
        try:
            return TypeAdapter(OneShotReply).validate_json(stdout)
        except ValidationError:
            return OneShotReply(error="it gave no reply")

    def can_resume(self, conversation_id: str, transcript_path: str | None) -> bool:
        return transcript_path is not None and resumable_mark(Path(transcript_path)).exists()

    @property
    def catalog(self) -> Catalog:
        return _AcpCatalog(self)

    @property
    def _asking(self) -> Mapping[str, str]:
        return {name: value for name, value in self.preset.env.items() if name not in self.env}

    def _agent(self, model: str | None = None, effort: str | None = None) -> Agent:
        return Agent(
            name=self.preset.title,
            command=[find_program(self) or self.command[0], *self.command[1:]],
            login_remedy=self.login_remedy(),
            model=model,
            effort=effort,
        )

    @staticmethod
    def _bridge(job: str, plan: Agent, file: Path) -> Sequence[str]:
        write_private(file, plan.model_dump_json())
        return [*_BRIDGE, job, str(file)]


class _AcpCatalog(Catalog):
    def __init__(self, adapter: AcpAdapter) -> None:
        self._adapter = adapter

    async def models(self) -> list[ModelInfo]:
        return (await self._adapter.ask_for_a_session()).models
