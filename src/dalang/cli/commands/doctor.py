"""`dalang doctor`: what would stop a task from running. It needs no server, and starts none."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

import dalang
from dalang.cli import output
from dalang.cli.client import Client, NoServer, is_local
from dalang.cli.options import json_option
from dalang.cli.output import wants_json
from dalang.core.errors import DalangError
from dalang.core.home import Home
from dalang.system import blocking

if TYPE_CHECKING:
    from dalang.core.settings import Settings

_LITTLE_SPACE = 10**9


@dataclass(frozen=True)
class Check:
    name: str
    state: Literal["ok", "warning", "unavailable", "problem"]
    detail: str


@click.command()
@click.option(
    "--production",
    is_flag=True,
    envvar="DALANG_PRODUCTION",
    help="Also check the user, the addresses, the sandbox's proxy and the logins' folders.",
)
@json_option
def doctor(production: bool) -> None:
    """Check git, tmux, the home, the config, the sandbox and each agent."""
    home = Home.from_environment()
    checks = [
        _program("git", "--version", oldest=(2, 38)),
        _program("tmux", "-V", oldest=(3, 2)),
        _home(home),
        _page(),
        _server(home),
        *_config_and_agents(home, production),
    ]
    problems = [check.name for check in checks if check.state == "problem"]
    if wants_json():
        output.print_json({"ok": not problems, "checks": checks})
    else:
        columns = {
            "check": lambda row: row["name"],
            "state": lambda row: output.state(row["state"]),
            "detail": lambda row: row["detail"],
        }
        output.table([vars(check) for check in checks], columns, empty="")
    if problems:
        raise DalangError(f"Tasks cannot run until this is fixed: {', '.join(problems)}.")


def _program(name: str, flag: str, *, oldest: tuple[int, int]) -> Check:
    install = f"{'brew' if sys.platform == 'darwin' else 'sudo apt-get'} install {name}"
    if not shutil.which(name):
        return Check(name, "problem", f"It is not on PATH. Install it: {install}")
    version = blocking.run([name, flag]).stdout.strip()
    number = re.search(r"(\d+)\.(\d+)", version)
    if number and (int(number[1]), int(number[2])) < oldest:
        return Check(name, "warning", f"{version} is older than {oldest[0]}.{oldest[1]}. Upgrade.")
    return Check(name, "ok", version)


def _home(home: Home) -> Check:
    existing = next(path for path in (home.root, *home.root.parents) if path.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK | os.X_OK)):
        return Check("home", "problem", f"Cannot write in {existing}. Set another DALANG_HOME.")
    if existing == home.root and existing.stat().st_mode & 0o077:
        return Check("home", "warning", f"Other users can look in. Run: chmod 700 {home.root}")
    free = shutil.disk_usage(existing).free
    detail = f"{home.root} ({output.size(free)} free)"
    return Check("home", "warning" if free < _LITTLE_SPACE else "ok", detail)


def _page() -> Check:
    if (Path(dalang.__file__).with_name("static") / "index.html").exists():
        return Check("control room", "ok", "built")
    return Check("control room", "warning", "Not built. Run scripts/start, or install a wheel.")


def _server(home: Home) -> Check:
    try:
        status = Client(home, timeout=5).get("/status")
    except DalangError as error:
        if isinstance(error, NoServer) and is_local() and error.__cause__ is None:
            return Check("server", "ok", "Not running; `dalang do` and `dalang open` start it.")
        return Check("server", "warning", error.message)
    if status["version"] != dalang.__version__:
        detail = f"It runs version {status['version']}. Restart it: dalang stop && dalang open"
        return Check("server", "warning", detail)
    return Check("server", "ok", f"{status['url']} (pid {status['pid']})")


def _config_and_agents(home: Home, production: bool) -> Iterator[Check]:
    from dalang.core.settings import Settings
    from dalang.server import AREAS

    try:
        settings = Settings(home.config, AREAS)
    except DalangError as error:
        yield Check("config", "problem", error.message)
        return
    yield Check("config", "ok", str(home.config) if home.config.exists() else "the defaults")
    yield _sandbox(settings)
    agents = _agents(settings)
    yield from agents
    yield from _method(settings, {agent.name for agent in agents if agent.state != "unavailable"})
    if production:
        yield from _production(home, settings)
    if all(agent.state == "unavailable" for agent in agents):
        yield Check("agents", "problem", "None can start. `dalang demo` works without one.")


def _method(settings: "Settings", installed: set[str]) -> Iterator[Check]:
    from dalang.runs.methods.catalog import methods
    from dalang.runs.methods.service import readiness
    from dalang.runs.runs.agents import configured_adapters
    from dalang.work.tasks.settings import TaskSettings

    method = methods().get(settings.of(TaskSettings).method)
    for name, adapter in configured_adapters(settings).items():
        if method and name in installed and adapter.takes_instructions:
            found = readiness(method, adapter, adapter.catalog.skills())
            if missing := ", ".join([*found.missing_packages, *found.missing_skills]):
                remedy = f" Run: {found.install_command}" if found.install_command else ""
                detail = f"The method {method.id} needs {missing}.{remedy}"
                yield Check(f"{name} skills", "warning", detail)


def _production(home: Home, settings: "Settings") -> Iterator[Check]:
    import asyncio

    from dalang.base.sandbox.service import switched_off
    from dalang.core.server_settings import PublicSettings, ServerSettings
    from dalang.runs.runs.agents import configured_adapters
    from dalang.server.preflight import production_problems
    from dalang.system import sandbox

    def check(name: str, problem: str | None, fine: str) -> Check:
        return Check(name, "problem" if problem else "ok", problem or fine)

    addresses = settings.of(ServerSettings).host, settings.of(PublicSettings).host
    unfit = filter(None, [*production_problems(*addresses), switched_off(settings)])
    yield check("production", " ".join(unfit), "Not root, on loopback, with the sandbox on.")
    yield check("egress proxy", asyncio.run(sandbox.proxy_problem()), "It answers in a sandbox.")
    folders = {home.root}
    for adapter in configured_adapters(settings).values():
        needs = adapter.confinement.needs(sandbox.HOME, personal=False)
        logins = [*needs.links.values(), *(Path(login.file) for login in needs.logins)]
        folders |= {file.parent for file in logins if file.exists()}
    exposed = [
        str(each) for each in sorted(folders) if each.exists() and each.stat().st_mode & 0o077
    ]
    problem = f"Other users can look in. Run: chmod 700 {shlex.join(exposed)}" if exposed else None
    yield check("credentials", problem, "The home and the agents' login folders are private.")


def _sandbox(settings: "Settings") -> Check:
    import asyncio

    from dalang.base.sandbox.settings import is_on
    from dalang.system import sandbox

    problem = asyncio.run(sandbox.problem())
    if is_on(settings):
        return Check("sandbox", "problem" if problem else "ok", problem or "On, and it works.")
    if sys.platform == "darwin":
        return Check("sandbox", "ok", "In `auto` mode, each CLI's own confines its commands.")
    if problem:
        return Check("sandbox", "warning", f"Agents ask before their commands. {problem}")
    return Check("sandbox", "ok", "It works, and confines agents' commands in `auto` mode.")


def _agents(settings: "Settings") -> list[Check]:
    import asyncio

    from dalang.agents.base import Adapter
    from dalang.runs.runs.agents import configured_adapters

    async def check(adapter: Adapter) -> Check:
        found = await adapter.probe()
        if found.problem:
            return Check(adapter.name, "unavailable", found.problem)
        facts = ", ".join(filter(None, (found.version, found.path, found.login)))
        detail = f"{facts}. {found.warning}" if found.warning else facts
        return Check(adapter.name, "warning" if found.warning else "ok", detail)

    async def check_all() -> list[Check]:
        return await asyncio.gather(*map(check, configured_adapters(settings).values()))

    return asyncio.run(check_all())
