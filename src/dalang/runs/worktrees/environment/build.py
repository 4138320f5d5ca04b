"""The project's variables, changed so that none leads back to the user's checkout."""

import asyncio
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dalang.agents.logins import logins_among
from dalang.base.projects.api import Project, own_checkouts, stored_shell, variables_of
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.home import Home
from dalang.runs.worktrees.environment.generated import entries
from dalang.runs.worktrees.environment.python_layer import Layer, make_layer
from dalang.runs.worktrees.environment.python_packages import own_names
from dalang.runs.worktrees.environment.relocation import Relocation
from dalang.runs.worktrees.environment.survey import Survey
from dalang.runs.worktrees.environment.tools import make_tools
from dalang.system import interpreters
from dalang.system.interpreters import Interpreter
from dalang.system.sandbox import Mount

MOST_PYTHONS = 8
_USUAL_VENVS = (".venv", "venv")
_BESIDE_A_VENV = ("pyproject.toml", "setup.py", "requirements.txt", "Pipfile")
# Each of these sends an installer past the environment that is active.
_OTHER_TARGETS = (
    *("PIP_USER", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON", "UV_SYSTEM_PYTHON"),
    *("CONDA_DEFAULT_ENV", "PYENV_VIRTUAL_ENV", "_OLD_VIRTUAL_PATH"),
)


@dataclass(frozen=True)
class Environment:
    variables: dict[str, str]
    #: The names of those that Dalang set for this worktree.
    added: list[str]
    #: What a sandbox must show for them to work.
    mounts: list[Mount]
    moved: Relocation
    survey: Survey
    #: Over the Python that PATH finds.
    active: Layer | None
    #: Over the environments in the user's checkout, by their names there, such as `.venv`.
    in_checkout: dict[str, Layer]
    #: Dalang's folder for it, and within that the one that its processes may write.
    folder: Path
    own: Path

    @property
    def installed(self) -> list[Path]:
        """The user's own packages, which the worktree uses where they are."""
        folders = self.survey.with_file("package.json")
        found = [
            top / each / "node_modules" for top in self.moved.checkouts[:1] for each in folders
        ]
        for python in (layer.python for layer in self.layers):
            found += [*([python.prefix] if python.is_virtual else []), *python.sites]
        real = dict.fromkeys(path.resolve() for path in found if path.exists())
        return [path for path in real if not self.moved.home.is_relative_to(path)]

    @property
    def layers(self) -> list[Layer]:
        return [*filter(None, [self.active]), *self.in_checkout.values()]


def folder_for(home: Home, worktree: Path) -> Path:
    return home.environments / worktree.name


def is_python_environment(folder: Path) -> bool:
    return os.path.exists(folder / "pyvenv.cfg") or os.path.exists(folder / "conda-meta")


async def relocation_for(home: Home, project: Project, worktree: Path) -> Relocation:
    return Relocation(tuple(await own_checkouts(home, project)), worktree, home.root)


async def environment_of(
    app: App, project: Project, worktree: Path, search_path: str | None = None
) -> Environment:
    """`search_path` comes before the project's own PATH."""
    variables = variables_of(app.home, project)
    moved = await relocation_for(app.home, project, worktree)
    survey, venvs = await asyncio.to_thread(_look_around, project.folder, worktree)
    search = [*(search_path or "").split(os.pathsep), *os.get_exec_path(variables)]
    if not search_path and stored_shell(app.home, project) is None:
        # Nobody has shown Dalang a shell. The user's would have this one active.
        search[:0] = [str(project.folder / name / "bin") for name in _USUAL_VENVS if name in venvs]
    variables["PATH"] = os.pathsep.join(dict.fromkeys(filter(None, search)))

    active = None
    if (program := _python_on(variables["PATH"])) and (
        survey.has_python or is_python_environment(program.parent.parent)
    ):
        active = await interpreters.ask(program, variables, project.folder)
    others = {
        name: await interpreters.ask(project.folder / name / "bin/python", variables, Path("/"))
        for name in venvs
    }
    found = {name: python for name, python in others.items() if python}
    folder = folder_for(app.home, worktree)
    try:
        async with app.lock("environment", str(folder)):
            return await asyncio.to_thread(_build, variables, folder, moved, survey, active, found)
    except OSError as error:
        raise Conflict(
            f"Could not write the worktree's environment in {folder}: {error}"
        ) from error


def _look_around(checkout: Path, worktree: Path) -> tuple[Survey, list[str]]:
    survey = Survey.of(worktree)
    venvs = [
        str(folder / entry.name)
        for folder in dict.fromkeys([Path(), *survey.with_file(*_BESIDE_A_VENV)])
        for entry in entries(checkout / folder)
        if is_python_environment(Path(entry.path))
    ]
    # A part of a monorepo may have one with none of those files beside it.
    usual = (folder / name for folder in survey.folders for name in _USUAL_VENVS)
    venvs += (str(path) for path in usual if is_python_environment(checkout / path))
    return survey, list(dict.fromkeys(venvs))[:MOST_PYTHONS]


def _python_on(search: str) -> Path | None:
    """Never by a relative entry, which could find a program that an agent wrote."""
    for folder in filter(os.path.isabs, search.split(os.pathsep)):
        for name in ("python", "python3"):
            if found := shutil.which(name, path=folder):
                return Path(found)
    return None


def _build(
    users: Mapping[str, str],
    folder: Path,
    moved: Relocation,
    survey: Survey,
    active: Interpreter | None,
    in_checkout: Mapping[str, Interpreter],
) -> Environment:
    search = users["PATH"].split(os.pathsep)
    names = own_names(moved.worktree, survey)

    def layer_over(python: Interpreter) -> Layer:
        order = [Path(entry) for entry in search if os.path.isabs(entry)]
        # Its own folder stands where PATH finds it, which may be among a version manager's shims.
        found = _python_on(users["PATH"]) if python == active else None
        order.insert(order.index(found.parent) if found else 0, python.executable.parent)
        return make_layer(python, folder, order, moved, names)

    pythons = dict.fromkeys([*filter(None, [active]), *in_checkout.values()])
    layers = {python: layer_over(python) for python in pythons}
    tools = make_tools(users, folder, moved, survey)
    # An agent's login may be kept in the checkout, and is no part of the work.
    variables = {name: moved.value(value) for name, value in users.items()} | logins_among(users)
    added, first = dict(tools.variables), list(tools.folders)
    if active:
        layer = layers[active]
        added |= _activated(layer, users, moved)
        variables = {k: v for k, v in variables.items() if k not in _OTHER_TARGETS}
        name = moved.inside(active.prefix)
        # Where `setup` makes the worktree's own `.venv`, that takes the place of the user's.
        first += [moved.worktree / name / "bin"] if name else []
        first += layer.folders
        if active.is_virtual:
            search = [entry for entry in search if Path(entry) != active.executable.parent]
    if "UV_PROJECT_ENVIRONMENT" not in added and _leaves(
        variables, "UV_PROJECT_ENVIRONMENT", moved
    ):
        del variables["UV_PROJECT_ENVIRONMENT"]
    path = dict.fromkeys([*map(str, first), *map(moved.value, search)])
    added["PATH"] = os.pathsep.join(path)
    return Environment(
        variables | added,
        list(added),
        _mounts(folder, tools.own, list(layers.values())),
        moved,
        survey,
        layers[active] if active else None,
        {name: layers[python] for name, python in in_checkout.items()},
        folder,
        tools.own,
    )


def _leaves(variables: Mapping[str, str], name: str, moved: Relocation) -> bool:
    place = Path(os.path.normpath(moved.worktree / variables.get(name, "")))
    return not place.is_relative_to(moved.worktree)


def _activated(layer: Layer, users: Mapping[str, str], moved: Relocation) -> dict[str, str]:
    python, own = layer.python, moved.path(layer.python.prefix)
    is_its_own = own.is_relative_to(moved.worktree) and is_python_environment(own)
    venv = own if is_its_own else layer.venv
    # A pip that is reached past this environment would install into the user's.
    added = {"VIRTUAL_ENV": str(venv), "PIP_REQUIRE_VIRTUALENV": "1"}
    if is_python_environment(python.prefix):
        for name, value in users.items():
            if name in ("CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT") and Path(value) == python.prefix:
                added[name] = str(venv)
            program = venv / "bin" / os.path.basename(value)
            if os.path.dirname(value) == str(python.executable.parent) and os.path.exists(program):
                added[name] = str(program)
    return added


def _mounts(folder: Path, tools: Path, layers: list[Layer]) -> list[Mount]:
    read = [folder]
    for python in (layer.python for layer in layers):
        read += [python.prefix, python.base_prefix, python.base_executable, *python.sites]
    home = Path.home().resolve()
    too_wide = {home, home / ".local", *home.parents}
    written = [tools, *(layer.venv for layer in layers)]
    return [
        *(Mount(path) for path in read if path.exists() and path.resolve() not in too_wide),
        *(Mount(path, writable=True) for path in written if path.exists()),
    ]
