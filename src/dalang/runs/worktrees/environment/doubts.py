"""Ways back to the user's checkout that no variable can close. Each is refused with its remedy."""

import filecmp
import os
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from dalang.runs.worktrees.environment import scripts
from dalang.runs.worktrees.environment.build import Environment, is_python_environment
from dalang.runs.worktrees.environment.overlay import is_settings, links_to_checkouts
from dalang.runs.worktrees.environment.python_layer import WATCH
from dalang.runs.worktrees.environment.python_packages import copies_in
from dalang.system.git import name_some
from dalang.system.plain_files import read_plain

_INSTALLED = re.compile(r"(.*/(?:site|dist)-packages)/(.*)")
_LARGEST_NOTE = 64 * 2**20
_VARIABLE = re.compile(r"\$[{(]?(DALANG_REPO|HOME)\b[})]?\"?|(?<![\w/])~(?=/)")
_INSTALLER = r"/bin/(?:python|pip|activate)"
_PROGRAM = re.compile(rf"(?<![\w.$}}])(/[^\s:;'\"`)&|<>]+){_INSTALLER}")
_INSTALLS = re.compile(r"\b(?:install|uninstall|sync|develop)\b")
_INSTALLED_FROM = re.compile(r"\s(?:install|sync|(?<!git )add)\s([^;&|\n]*)")
_MISSING = re.compile(r"ImportError|No module named|PackageNotFound|not found")
_MANIFESTS = ("pyproject.toml", "setup.py", "package.json", "Cargo.toml", "go.mod")
_CONDA = re.compile(r"\b(?:conda|mamba|micromamba) (?:activate|run|install|env update)\b|\bworkon ")
_USE_THE_SHELL = (
    "Leave that part out, and run `dalang project env --refresh` in your checkout with the "
    "environment active. Each worktree then gets its own layer over it."
)


def before(environment: Environment, name: str, command: str, checkout: Path) -> str | None:
    """Why this command may not run. `name` is its own, such as "verify"."""
    text = _expanded(environment, command, checkout)
    if _INSTALLS.search(text) and (theirs := _users_environment(environment, text)):
        return f"The {name} command would install into your own {theirs}. {_USE_THE_SHELL}"
    if name == "setup" and (source := _installed_from_checkout(environment, text)):
        return (
            f"The setup command installs from {source}, so tests would run your checkout and not "
            "the work. It runs at the top of a worktree: use a relative path."
        )
    if name != "verify":
        return None
    for path in environment.moved.named_in(text):
        if _could_be_tested(environment, path):
            return (
                f"The verify command names {path}, so it would test your checkout and not the "
                "work. It runs at the top of a worktree: use a relative path, and bring untracked "
                "files along with `copy`."
            )
    for link, target, has_its_own in links_to_checkouts(environment):
        if has_its_own:
            return (
                f"{link.relative_to(environment.moved.worktree)} is a link to {target}, so verify "
                "would test your checkout and not the work. Have `setup` install the packages in "
                "the worktree, or name their folder in `copy`, which moves such links."
            )
    return None


def _installed_from_checkout(environment: Environment, text: str) -> Path | None:
    """A package or a list of requirements, of which the worktree has its own version."""
    for path in environment.moved.named_in(" ".join(_INSTALLED_FROM.findall(text))):
        own = environment.moved.path(path)
        files = [own] if own.suffix == ".txt" else [own / name for name in _MANIFESTS]
        if any(map(os.path.isfile, files)):
            return path
    return None


def read_by_setup(environment: Environment, setup: str, checkout: Path) -> list[Path]:
    """What it, or a script that it leads to, names in the checkout."""
    texts = [setup, *(text for _, text in scripts.reached_by(setup, environment.moved.worktree))]
    named = named_in(environment, "\n".join(texts), checkout)
    return [path.parent if "*" in path.name else path for path in named]


def stale_files(
    worktree: Path, checkout: Path, named: list[Path], tracked: list[str]
) -> list[Path]:
    """The checkout's files within `named` that are not as the work has them. Ask before setup."""
    within = [name for name in tracked if any(map((checkout / name).is_relative_to, named))]
    _, other, _ = filecmp.cmpfiles(checkout, worktree, within, shallow=False)
    return [checkout / name for name in other]


def copied(worktree: Path, stale: list[Path], made: list[str]) -> str | None:
    """Why what `setup` has `made` or changed is not of the work."""
    by_name = defaultdict(list)
    for path in stale:
        by_name[path.name].append(path)
    found = [
        name
        for name in made
        for theirs in by_name.get(os.path.basename(name), ())
        if os.path.isfile(worktree / name) and filecmp.cmp(theirs, worktree / name, shallow=False)
    ]
    if not found:
        return None
    return (
        f"The setup command copied your checkout's {name_some(found)}, so verify would not test "
        "the work. Use a relative path, and bring untracked files along with `copy`."
    )


def in_scripts(environment: Environment, command: str, checkout: Path) -> str | None:
    """Why a verify may not run where the user's checkout cannot be hidden from it."""
    if len(checkout.parts) < 3:
        return None  # `/app` in a script is most often a container's folder, or a route
    for script, text in scripts.reached_by(command, environment.moved.worktree):
        for path in named_in(environment, text, checkout):
            if _could_be_tested(environment, path):
                return (
                    f"{script} names {path}, so verify would test your checkout and not the work. "
                    "Use a relative path there."
                )
    return None


def named_in(environment: Environment, text: str, checkout: Path) -> list[Path]:
    return environment.moved.named_in(_expanded(environment, text, checkout))


def _expanded(environment: Environment, text: str, checkout: Path) -> str:
    places = {"DALANG_REPO": str(checkout), "HOME": environment.variables.get("HOME", "~")}
    return _VARIABLE.sub(lambda found: places[found[1] or "HOME"], text)


def watching(environment: Environment, note: Path, *, sees_checkouts: bool) -> dict[str, str]:
    """Variables by which a program that may not be testing the work says so in the file `note`."""
    variables = {"DALANG_VERIFY_NOTE": str(note)}
    if environment.survey.has_python:
        moved, paths = environment.moved, [str(WATCH), environment.variables.get("PYTHONPATH")]
        watched = [moved.worktree, environment.folder, *(moved.checkouts if sees_checkouts else ())]
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        variables["DALANG_IMPORT_WATCH"] = "\n".join(map(str, [note, *watched]))
    return variables


def after(environment: Environment, note: Path) -> str | None:
    """Why a verify that was watched says nothing about the work."""
    copied_to = cache(lambda site: copies_in(Path(site), environment.moved))
    for line in dict.fromkeys(os.fsdecode(read_plain(note, _LARGEST_NOTE)).splitlines()):
        python, _, module = line.partition("\t")
        if not python:
            return module  # the words of a built copy's refusal
        installed = _INSTALLED.fullmatch(module)
        if installed and installed[2] in copied_to(installed[1]):
            source = "a copy that was installed earlier"
        elif not installed and environment.moved.inside(module) is not None:
            source = "your checkout"
        else:
            continue
        return (
            f"The verify command imported {module} from {source}, so it did not test the work. "
            f"It ran {python}. Call `python` or `python -m TOOL` instead, leave paths into your "
            "checkout out of PYTHONPATH, and run `dalang project env --refresh` in your checkout "
            "with the right environment active."
        )
    return None


def about_failure(environment: Environment, output: str) -> str:
    """What may explain a verify that failed."""
    for path in environment.moved.named_in(output):
        if os.path.exists(path) and not os.path.lexists(environment.moved.path(path)):
            return f"\n{path} is no part of the work. If verify needs it, add it to `copy`."
    for layer in environment.layers if _MISSING.search(output) else ():
        for name in layer.copies:
            if not any(layer.venv.glob(f"lib/*/site-packages/{name}-*.dist-info")):
                return (
                    f"\n{name} is installed in {layer.python.prefix} as a copy, which is not the "
                    "work, so verify did not get it. Install it there with `pip install -e .`, or "
                    "run: dalang project set --setup 'pip install -e .'"
                )
    return ""


def _users_environment(environment: Environment, text: str) -> str | None:
    prefixes = [layer.python.prefix for layer in environment.layers]
    prefixes += map(Path, _PROGRAM.findall(text)) if _is_editable_install(text) else []
    for prefix in filter(is_python_environment, prefixes):
        if re.search(rf"{re.escape(str(prefix))}['\"]?{_INSTALLER}", text):
            return f"environment {prefix}"
    if (found := _CONDA.search(text)) and _is_editable_install(text):
        return f"environment, by `{found[0].strip()}`"
    return None


def _is_editable_install(text: str) -> bool:
    """It would leave an environment pointing at a worktree that is soon gone."""
    return bool(re.search(r" (?:-e|--editable|develop)\b", text)) and not re.search(
        r"(?:venv|virtualenv|create) (?:-|/|\$)|(?:-m|uv) venv\b", text
    )


def _could_be_tested(environment: Environment, path: Path) -> bool:
    """A file of settings that only the checkout has, or one yet to be written, is harmless."""
    if os.path.isdir(path) or os.access(path, os.X_OK) or re.search(r"[*?$]", str(path)):
        return ".git" not in path.parts
    is_code = path.suffix in (".py", ".sh", ".js", ".mjs", ".ts", ".mk")
    is_in_both = os.path.exists(environment.moved.path(path))
    return os.path.exists(path) and not is_settings(path) and (is_code or is_in_both)
