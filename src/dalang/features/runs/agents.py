"""The configured agents, and whether each could start now."""

import asyncio
import os
import shutil
from datetime import datetime, timedelta
from pathlib import Path

from dalang.agents.base import Adapter, Launch, Readiness
from dalang.agents.registry import ADAPTERS, make_adapter
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput
from dalang.core.events import Subjects
from dalang.core.home import Home
from dalang.core.settings import Settings
from dalang.features.runs.files import RunFiles
from dalang.features.runs.models import Run, RunKind
from dalang.features.runs.schemas import AgentOut
from dalang.features.runs.settings import AgentSettings, RunSettings
from dalang.features.sandbox import confining
from dalang.features.sandbox import service as sandboxes
from dalang.features.sandbox.settings import SandboxSettings, is_on
from dalang.system.sandbox import HOME
from dalang.system.shell import user_environment

SHELL = "shell"
_PROBE_LIFETIME = timedelta(minutes=5)


class AgentNotReady(Conflict):
    code = "agent_not_ready"


def configured_adapters(settings: Settings) -> dict[str, Adapter]:
    inherited = user_environment()
    return {
        name: make_adapter(name, entry.kind, entry.command, inherited | entry.env)
        for name, entry in settings.of(AgentSettings).entries().items()
    }


def choose_adapter(settings: Settings, name: str | None) -> Adapter:
    """The named agent, or the default one. New work never starts on a stale config."""
    if problem := settings.problem():
        raise problem
    adapters = configured_adapters(settings)
    name = name or _default_name(settings, adapters)
    folded = (adapter for known, adapter in adapters.items() if known.lower() == name.lower())
    if adapter := adapters.get(name) or next(folded, None):
        return adapter
    raise InvalidInput(
        f"There is no agent {name[:100]!r}. Choose one of {', '.join(adapters)}, or add it to "
        f"{settings.path} under [agents].",
        code="unknown_agent",
    )


def shell_adapter(name: str = SHELL, script: str | None = None) -> Adapter:
    command = ["/bin/sh", "-xc", script] if script else [os.environ.get("SHELL", "/bin/sh")]
    return make_adapter(name, "command", command, user_environment())


def adapter_to_launch(settings: Settings, run: Run, other: str | None = None) -> Adapter:
    if run.kind is RunKind.SHELL:
        return shell_adapter(run.agent, run.script)
    return choose_adapter(settings, other or run.agent)


def adapter_of(settings: Settings, run: Run) -> Adapter:
    """For a run that was launched: it is still understood if its entry has gone since."""
    entry = settings.of(AgentSettings).entries().get(run.agent)
    command, env = (entry.command, entry.env) if entry else ([], {})
    kind = ADAPTERS[run.agent_kind]
    adapter = kind(run.agent, command or kind.default_command, user_environment() | env)
    if run.launch.sandboxed:
        adapter.sandbox_folder = RunFiles(Home(settings.path.parent), run.id, run.launch_id).cli
    return adapter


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


async def list_agents(app: App) -> list[AgentOut]:
    adapters = configured_adapters(app.settings)
    found = await asyncio.gather(*map(app.resource(_Probes).readiness, adapters.values()))
    default = _default_name(app.settings, adapters)
    return [
        AgentOut(name=name, kind=adapter.kind, is_default=name == default, **vars(readiness))
        for (name, adapter), readiness in zip(adapters.items(), found, strict=True)
    ]


def default_agent(settings: Settings) -> str:
    return _default_name(settings, configured_adapters(settings))


def _default_name(settings: Settings, adapters: dict[str, Adapter]) -> str:
    def is_installed(name: str) -> bool:
        adapter = adapters[name]
        return bool(shutil.which(adapter.command[0], path=adapter.env.get("PATH")))

    chosen = settings.of(RunSettings).default_agent
    return chosen or next(filter(is_installed, ("claude", "codex")), "claude")


class _Probes:
    """A probe starts the CLI, so a good result is remembered. A bad one is checked afresh."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._good: dict[str, tuple[object, datetime, Readiness]] = {}

    async def readiness(self, adapter: Adapter) -> Readiness:
        settings = self._app.settings
        # Where no sandbox works, `require_ready` says so, and the CLI is not to blame.
        confined = is_on(settings) and adapter.has_hooks and not await sandboxes.problem(self._app)
        sandbox = settings.of(SandboxSettings) if confined else None
        entry = (adapter.kind, adapter.command, adapter.env, sandbox)
        async with self._app.lock("probe", adapter.name):
            probed, until, readiness = self._good.get(adapter.name, (None, None, Readiness()))
            if probed != entry or until is None or until < self._app.clock():
                readiness = await adapter.probe(self._sandbox_for(adapter) if confined else None)
                if not readiness.problem:
                    self._good[adapter.name] = entry, self._app.clock() + _PROBE_LIFETIME, readiness
        return readiness

    def _sandbox_for(self, adapter: Adapter) -> Launch:
        place = confining.Place(
            by=adapter.name,
            subjects=Subjects(project_id=None, task_id=None, run_id=None),
            cwd=Path("/"),
            mounts=[],
            needs=adapter.needs(HOME / ".cli", personal=False),
            command=adapter.command,
            given=list(own_variables(self._app.settings, adapter.name)),
        )
        return Launch(*confining.confine(self._app, place, adapter.env))
