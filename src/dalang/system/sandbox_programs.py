"""What a sandbox must show for the user's own programs, and Dalang's, to run in it."""

import os
import shutil
import site
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import dalang

# Beside a `bin`, each marks an installation whose programs need the rest of it.
_INSTALLATIONS = ("pyvenv.cfg", "conda-meta", "lib/node_modules", "pkg/tool", "lib/modules")
_MOST_LINKS = 40


def programs(env: Mapping[str, str], command: Sequence[str] = (), *, outside: Path) -> list[Path]:
    """The folders on `PATH`, and the program and script files that `command` names.

    None is in the folder `outside`, where an agent could have put a link to anything in its place.
    """
    search = env.get("PATH", os.defpath)
    found = [_installation(Path(folder)) for folder in search.split(os.pathsep)]
    if command and (program := shutil.which(command[0], path=search)):
        found += _hops(Path(program))
    found += [Path(word) for word in command[1:] if os.path.isfile(word)]
    homes = {Path.home(), Path(env.get("HOME") or Path.home())}
    too_wide = {folder for home in homes for folder in (home, home / ".local", *home.parents)}
    places = (Path(os.path.normpath(path)) for path in found if path.is_absolute())
    places = (path for path in places if not path.is_relative_to(outside))
    return [path for path in places if os.path.exists(path) and path.resolve() not in too_wide]


def dalang_itself() -> list[Path]:
    """For a run's hooks, and its `dalang` command."""
    packages = [*site.getsitepackages(), *({site.getusersitepackages()} & set(sys.path))]
    folders = [sys.prefix, sys.base_prefix, *packages, *dalang.__path__]
    return [*map(Path, folders), *_hops(Path(sys.executable))]


def _installation(path: Path) -> Path:
    if "node_modules" in path.parts and "lib" not in path.parts:
        return Path(*path.parts[: path.parts.index("node_modules") + 1])
    is_installed = any(os.path.exists(path.parent / mark) for mark in _INSTALLATIONS)
    is_whole = path.name == "bin" and is_installed and path.parent.name != ".local"
    return path.parent if is_whole else path


def _hops(program: Path) -> Iterator[Path]:
    """Each link on the way to a program, and the packages around it."""
    for _ in range(_MOST_LINKS):
        if "node_modules" in program.parts:
            yield Path(*program.parts[: program.parts.index("node_modules") + 1])
        elif (whole := _installation(program.parent)) != program.parent:
            yield whole
        yield program
        if not program.is_symlink():
            return
        program = Path(os.path.normpath(program.parent / program.readlink()))
