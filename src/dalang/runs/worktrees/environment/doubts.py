"""Ways back to the user's checkout that no variable can close. Each is refused with its remedy."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from dalang.runs.worktrees.environment.build import Environment, is_python_environment
from dalang.runs.worktrees.environment.generated import entries
from dalang.runs.worktrees.environment.tools import package_links
from dalang.system import standalone
from dalang.system.plain_files import read_plain

_WATCH = Path(standalone.__file__).with_name("import_watch")
_VARIABLE = re.compile(r"\$\{?(DALANG_REPO|HOME)\b\}?\"?|(?<![\w/])~(?=/)")
_INSTALLER = r"/bin/(?:python|pip|activate)"
_PROGRAM = re.compile(rf"(?<![\w.$}}])(/[^\s:;'\"`)&|<>]+){_INSTALLER}")
_INSTALLS = re.compile(r"\b(?:install|uninstall|sync|develop)\b")
_CONDA = re.compile(r"\b(?:conda|mamba|micromamba) (?:activate|run|install|env update)\b|\bworkon ")
_USE_THE_SHELL = (
    "Leave that part out, and run `dalang project env --refresh` in your checkout with the "
    "environment active. Each worktree then gets its own layer over it."
)


def before(environment: Environment, name: str, command: str, checkout: Path) -> str | None:
    """Why this command may not run. `name` is its own, such as "verify"."""
    places = {"DALANG_REPO": str(checkout), "HOME": environment.variables.get("HOME", "~")}
    text = _VARIABLE.sub(lambda found: places[found[1] or "HOME"], command)
    if _INSTALLS.search(text) and (theirs := _users_environment(environment, text)):
        return f"The {name} command would install into your own {theirs}. {_USE_THE_SHELL}"
    if name != "verify":
        return None
    for path in environment.moved.named_in(text):
        if _could_be_tested(environment, path):
            return (
                f"The verify command names {path}, so it would test your checkout and not the "
                "work. It runs at the top of a worktree: use a relative path, and bring untracked "
                "files along with `copy`."
            )
    for link in _links_back(environment):
        return (
            f"{link.relative_to(environment.moved.worktree)} is a link to {link.resolve()}, so "
            "verify would test your checkout and not the work. Have `setup` install the packages "
            "in the worktree, or name their folder in `copy`, which moves such links."
        )
    return None


def watching(environment: Environment, note: Path) -> dict[str, str]:
    """Variables by which any Python that imports from a checkout says so in the file `note`."""
    if not environment.survey.has_python:
        return {}
    note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    moved, paths = environment.moved, [str(_WATCH), environment.variables.get("PYTHONPATH")]
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "DALANG_IMPORT_WATCH": "\n".join(map(str, [note, moved.worktree, *moved.checkouts])),
    }


def after(environment: Environment, note: Path) -> str | None:
    """Why a verify that was watched says nothing about the work."""
    for line in os.fsdecode(read_plain(note)).splitlines():
        python, _, module = line.partition("\t")
        if environment.moved.inside(module) is not None:
            return (
                f"The verify command imported {module} from your checkout, so it did not test the "
                f"work. It ran {python}, which is not the worktree's Python. Call `python` or "
                "`python -m TOOL` instead, and run `dalang project env --refresh` in your "
                "checkout with the right environment active."
            )
    return None


def about_failure(environment: Environment) -> str:
    """What may explain a verify that failed."""
    for layer in environment.layers:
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
    is_settings = path.name.startswith(".env") or path.suffix in (".env", ".key", ".pem")
    is_code = path.suffix in (".py", ".sh", ".js", ".mjs", ".ts", ".mk")
    is_in_both = os.path.exists(environment.moved.path(path))
    return os.path.exists(path) and not is_settings and (is_code or is_in_both)


def _links_back(environment: Environment) -> Iterator[Path]:
    """Links to the checkout's version of something that the worktree has too."""
    moved = environment.moved
    links = [Path(entry.path) for entry in entries(moved.worktree) if entry.is_symlink()]
    for folder in environment.survey.with_file("node_modules"):
        links += package_links(moved.worktree / folder / "node_modules")
    for link in links:
        name = moved.inside(os.path.realpath(link))
        if name is None or not os.path.exists(own := moved.worktree / name):
            continue
        if Path(os.path.realpath(own)).is_relative_to(moved.worktree):
            yield link
