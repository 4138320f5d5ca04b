"""Node, Rust and Go: what they build or install in a worktree stays with that worktree."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dalang.runs.worktrees.environment.generated import digest, entries, launcher, write_once
from dalang.runs.worktrees.environment.relocation import Relocation
from dalang.runs.worktrees.environment.survey import Survey
from dalang.system.plain_files import read_plain

_SYSTEM_FOLDERS = ("/usr/bin", "/usr/sbin", "/bin", "/sbin")
_CARGO_FOLDERS = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR")
# Not a variable for all commands: nvm refuses to work while npm's prefix is set.
_NPM = """#!/bin/sh
case " $* " in
*" link "*|*" ln "*|*" unlink "*|*" -g "*|*" --global "*)
  export npm_config_prefix={prefix} NPM_CONFIG_PREFIX={prefix} ;;
esac
IFS=:
set -f
for folder in $PATH; do
  if [ -x "$folder/npm" ] && [ ! -e "$folder/.dalang" ]; then exec "$folder/npm" "$@"; fi
done
echo "npm: not found" >&2
exit 127
"""


@dataclass(frozen=True)
class Tools:
    variables: dict[str, str]
    #: For PATH.
    folders: list[Path]
    #: Where the worktree's processes build and install.
    own: Path


def make_tools(
    variables: Mapping[str, str], folder: Path, moved: Relocation, survey: Survey
) -> Tools:
    own, search = folder / "tools", variables.get("PATH", "").split(os.pathsep)
    added: dict[str, str] = {}
    commands = _linked_commands(search, moved)
    packages = _linked_packages(search, moved) if survey.with_file("package.json") else {}
    if survey.with_file("package.json") and _has(search, "npm"):
        commands["npm"] = _NPM.format(prefix=shlex.quote(str(own)))
        added["YARN_LINK_FOLDER"] = str(own / "yarn-links")
    if packages and variables.get("NODE_PATH"):
        others = moved.value(variables["NODE_PATH"])
        added["NODE_PATH"] = os.pathsep.join([str(own / "lib/node_modules"), others])
    # Cargo judges by timestamps, and in a shared folder would run another checkout's build.
    shared = [name for name in _CARGO_FOLDERS if _is_shared(variables.get(name), moved)]
    if survey.with_file("Cargo.toml"):
        added["CARGO_INSTALL_ROOT"] = str(own)
        shared += [name for name in _configured(variables, moved) if name not in variables]
    added |= dict.fromkeys(shared, str(own / "target"))
    if survey.with_file("go.mod"):
        added["GOBIN"] = str(own / "bin")
    if survey.with_file("poetry.lock"):
        added["POETRY_VIRTUALENVS_PATH"] = str(own / "poetry")
    if survey.with_file("Pipfile"):
        added["WORKON_HOME"] = str(own / "pipenv")
    if not (added or commands):
        return Tools({}, [], own)
    links = {f"lib/node_modules/{name}": target for name, target in packages.items()}
    write_once(own, {**links, "bin/.dalang": "", "lib/.dalang": ""}, staging=folder)
    files = {**commands, ".dalang": ""}
    written = write_once(folder / f"commands-{digest(files)}", files, staging=folder)
    return Tools(added, [own / "bin", written], own)


def _has(search: Sequence[str], program: str) -> bool:
    return any(os.path.exists(os.path.join(folder, program)) for folder in search)


def _is_shared(value: str | None, moved: Relocation) -> bool:
    if not value:
        return False
    return not moved.path(os.path.normpath(moved.worktree / value)).is_relative_to(moved.worktree)


def _configured(variables: Mapping[str, str], moved: Relocation) -> list[str]:
    """Those of Cargo's folders that a config file outside the worktree sets."""
    usual = Path(variables.get("HOME", "/"), ".cargo")
    places = [Path(variables.get("CARGO_HOME") or usual)]
    places += [parent / ".cargo" for parent in moved.worktree.parents]
    files = (place / name for place in places for name in ("config.toml", "config"))
    text = b"".join(read_plain(file, follow=True) for file in files)
    keys = {b"target-dir": "CARGO_TARGET_DIR", b"build-dir": "CARGO_BUILD_BUILD_DIR"}
    return [name for key, name in keys.items() if key in text]


def _linked_commands(search: Sequence[str], moved: Relocation) -> dict[str, str]:
    """Commands on PATH that are links into a checkout, as `npm link` makes them."""
    commands, seen = {}, set()
    for folder in search:
        if folder in _SYSTEM_FOLDERS or not os.path.isabs(folder):
            continue
        is_moved = moved.inside(folder) is not None
        for entry in entries(folder):
            if entry.name not in seen and not is_moved and entry.is_symlink():
                target = Path(os.path.realpath(entry.path))
                if moved.inside(target) is not None:
                    commands[entry.name] = launcher(moved.path(target))
            seen.add(entry.name)
    return commands


def _linked_packages(search: Sequence[str], moved: Relocation) -> dict[str, Path]:
    """What the user has run `npm link` in, so that `npm link NAME` still finds it."""
    places = (Path(folder).parent / "lib/node_modules" for folder in search if folder[:1] == "/")
    return {
        str(link.relative_to(place)): moved.path(link.resolve())
        for place in places
        for link in package_links(place)
    }


def package_links(modules: Path) -> list[Path]:
    """The packages in a `node_modules` that are links."""
    listed = entries(modules)
    listed += [each for entry in listed if entry.name[0] == "@" for each in entries(entry.path)]
    return [Path(entry.path) for entry in listed if entry.is_symlink()]
