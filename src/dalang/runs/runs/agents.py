"""The configured agents, and whether each could start now."""

import asyncio
import os
import shutil
from datetime import datetime, timedelta
from pathlib import Path

from dalang.agents.acp.presets import PRESETS
from dalang.agents.base import Adapter, Launch, Readiness
from dalang.agents.logins import logins_among
from dalang.agents.probe import ProbedAdapter
from dalang.agents.registry import ADAPTERS, BUILT_IN, make_adapter
from dalang.agents.session import LiveRun, Session
from dalang.base.projects.api import Project, stored_shell, variables_of
from dalang.base.sandbox import api as sandboxes
from dalang.base.sandbox.api import SandboxSettings, confinement, is_on
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.events import Subjects
from dalang.core.home import Home
from dalang.core.settings import Settings
from dalang.runs.runs.files import RunFiles
from dalang.runs.runs.models import Run, RunKind
from dalang.runs.runs.schemas import AgentOut
from dalang.runs.runs.settings import AgentSettings, RunSettings, known_agent
from dalang.system.sandbox import HOME
from dalang.system.shell import user_environment
from dalang.system.variables import BORROWED

SHELL = "shell"
_PROBE_LIFETIME, _SLOW_PROBE_LIFETIME = timedelta(minutes=5), timedelta(hours=1)

_CHECKING = Readiness(warning="Its version and login are still being checked.")


class AgentNotReady(Conflict):
    code = "agent_not_ready"


def configured_adapters(settings: Settings, project: Project | None = None) -> dict[str, Adapter]:
    inherited = _inherited(settings, project)
    adapters = {}
    for name, entry in settings.of(AgentSettings).entries().items():
        adapters[name] = make_adapter(name, entry.kind, entry.command, inherited | entry.env)
        adapters[name].own_variables = entry.env.keys()
    return adapters


def choose_adapter(settings: Settings, name: str | None, project: Project | None = None) -> Adapter:
    """The named agent, or the default one. New work never starts on a stale config."""
    if problem := settings.problem():
        raise problem
    adapters = configured_adapters(settings, project)
    return adapters[known_agent(settings, name or _default_name(settings, adapters))]


def shell_adapter(name: str = SHELL, script: str | None = None) -> Adapter:
    command = ["/bin/sh", "-xc", script] if script else [os.environ.get("SHELL", "/bin/sh")]
    return make_adapter(name, "command", command, user_environment())


def adapter_to_launch(settings: Settings, run: Run, other: str | None = None) -> Adapter:
    if run.kind is RunKind.SHELL:
        shell = shell_adapter(run.agent, run.script)
        shell.env = _inherited(settings, _project_of(run))
        return shell
    return choose_adapter(settings, other or run.agent, _project_of(run))


def adapter_of(settings: Settings, run: Run) -> Adapter:
    """For a run that was launched: it is still understood if its entry has gone since."""
    entry = settings.of(AgentSettings).entries().get(run.agent)
    command, env = (entry.command, entry.env) if entry else ([], {})
    kind = ADAPTERS[run.agent_kind]
    inherited = _inherited(settings, _project_of(run))
    adapter = kind(run.agent, command or kind.default_command, inherited | env)
    if run.launch.sandboxed:
        adapter.sandbox_folder = RunFiles(Home(settings.path.parent), run.id, run.launch_id).cli
    return adapter


def session_of(app: App, run: Run) -> Session:
    live = LiveRun(
        app=app,
        id=run.id,
        launch_id=run.launch_id,
        conversation_id=run.conversation_id or "",
        transcript=Path(run.transcript_path) if run.transcript_path else None,
        started_at=run.launch.started_at,
        acknowledged=run.acknowledged,
        has_draft=run.draft,
        is_shell=run.kind is RunKind.SHELL,
        first_prompt=RunFiles(app.home, run.id, run.launch_id).unsent_prompt,
    )
    return adapter_of(app.settings, run).session(live)


def own_variables(settings: Settings, name: str) -> dict[str, str]:
    """Those of its `[agents.*]` entry, which win over any that it inherits."""
    entry = settings.of(AgentSettings).entries().get(name)
    return entry.env if entry else {}


async def require_ready(app: App, adapter: Adapter) -> Readiness:
    if not shutil.which("tmux"):
        raise AgentNotReady("tmux is not installed, and every run lives in it. Install tmux.")
    if is_on(app.settings):
        await sandboxes.require_working(app)
    readiness = await app.resource(_Probes).readiness(adapter)
    if readiness.problem:
        raise AgentNotReady(readiness.problem)
    return readiness


async def list_agents(app: App, wait: bool = False) -> list[AgentOut]:
    """Without `wait`, a slow probe goes on in the background, and its last result stands in."""
    adapters, probes = configured_adapters(app.settings), app.resource(_Probes)
    default = _default_name(app.settings, adapters)

    async def listed(adapter: Adapter) -> AgentOut:
        is_awaited = wait or not adapter.probes_slowly
        found = await probes.readiness(adapter) if is_awaited else probes.latest(adapter)
        about = {"name": adapter.name, "kind": adapter.kind, "is_default": adapter.name == default}
        return AgentOut(**about, **vars(found or _CHECKING), is_checking=found is None)

    return await asyncio.gather(*map(listed, adapters.values()))


def default_agent(settings: Settings) -> str:
    return _default_name(settings, configured_adapters(settings))


def _project_of(run: Run) -> Project | None:
    """Some runs are only listed under a project, and get none of its secrets."""
    return None if run.has_scratch_folder or run.is_console else run.project


def _inherited(settings: Settings, project: Project | None) -> dict[str, str]:
    home = Home(settings.path.parent)
    variables = variables_of(home, project) if project else user_environment()
    if BORROWED not in os.environ:
        return logins_among(os.environ) | variables
    # These logins may be one project's own, so they serve only where there is no other shell.
    has_shell = project and stored_shell(home, project) is not None
    return variables if has_shell else logins_among(os.environ) | variables


def _default_name(settings: Settings, adapters: dict[str, Adapter]) -> str:
    def is_installed(name: str) -> bool:
        adapter = adapters[name]
        return bool(shutil.which(adapter.command[0], path=adapter.env.get("PATH")))

    chosen = settings.of(RunSettings).default_agent
    known = [name for name in PRESETS if name in adapters and adapters[name].kind == "acp"]
    return chosen or next(filter(is_installed, [*BUILT_IN, *known]), BUILT_IN[0])


class _Probes:
    """A probe starts the CLI, so a good result is remembered. A bad one is checked afresh."""

    def __init__(self, app: App) -> None:
        self._app = app
        #: Each project has its own variables, and so its own result.
        self._good: list[tuple[object, datetime, Readiness]] = []
        self._latest: dict[str, Readiness] = {}
        self._in_background: dict[str, asyncio.Task[Readiness]] = {}

    def latest(self, adapter: Adapter) -> Readiness | None:
        if not (task := self._in_background.get(adapter.name)) or task.done():
            self._in_background[adapter.name] = self._app.spawn(self.readiness(adapter))
        return self._latest.get(adapter.name)

    async def readiness(self, adapter: Adapter) -> Readiness:
        settings = self._app.settings
        # Where no sandbox works, `require_ready` says so, and the CLI is not to blame.
        starts_it = isinstance(adapter, ProbedAdapter)
        confined = is_on(settings) and starts_it and not await sandboxes.problem(self._app)
        sandbox = settings.of(SandboxSettings) if confined else None
        entry = (adapter.name, adapter.kind, adapter.command, adapter.env, sandbox)
        async with self._app.lock("probe", adapter.name):
            self._good = [good for good in self._good if good[1] >= self._app.clock()]
            readiness = next((found for probed, _, found in self._good if probed == entry), None)
            if readiness is None:
                readiness = await adapter.probe(self._sandbox_for(adapter) if confined else None)
                if not readiness.problem:
                    lifetime = _SLOW_PROBE_LIFETIME if adapter.probes_slowly else _PROBE_LIFETIME
                    self._good.append((entry, self._app.clock() + lifetime, readiness))
        self._latest[adapter.name] = readiness
        return readiness

    def _sandbox_for(self, adapter: Adapter) -> Launch:
        place = confinement.Place(
            by=adapter.name,
            subjects=Subjects(project_id=None, task_id=None, run_id=None),
            cwd=Path("/"),
            mounts=[],
            needs=adapter.confinement.needs(HOME / ".cli", personal=False),
            command=adapter.command,
            given=list(own_variables(self._app.settings, adapter.name)),
        )
        return Launch(*confinement.confine(self._app, place, adapter.env))
