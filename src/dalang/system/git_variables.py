"""The variables of Dalang's git and its hooks: those of the repository's project."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from dalang.system.plain_files import read_plain
from dalang.system.variables import BORROWED, OF_THE_MACHINE, matching

#: What gives a project's stored shell, if it has one, by the project's git folder.
SHELLS: dict[Path, Callable[[], Mapping[str, str] | None]] = {}
_PYTHONS = ("VIRTUAL_ENV", "CONDA_PREFIX")


def for_git(folder: Path) -> Mapping[str, str]:
    """A borrowed server's other variables are those of whichever project started it."""
    shell = _shell_of(folder)
    if shell is None and BORROWED not in os.environ:
        return os.environ
    servers = matching(os.environ, [*OF_THE_MACHINE, "DALANG_*"])
    search = [*os.get_exec_path(shell or servers), *os.get_exec_path(servers)]
    # A relative entry could find a program that an agent wrote.
    path = os.pathsep.join(dict.fromkeys(filter(os.path.isabs, search)))
    return {**servers, **(shell or {}), "PATH": path}


def identity_in(folder: Path) -> dict[str, str]:
    return matching(_shell_of(folder) or {}, ("GIT_AUTHOR_*", "GIT_COMMITTER_*"))


def without_python(folder: Path) -> dict[str, str]:
    """For a hook in a new worktree, whose `pip install` must not change the user's environment."""
    variables = for_git(folder)
    active = {name: Path(variables[name], "bin") for name in _PYTHONS if variables.get(name)}
    search = (entry for entry in os.get_exec_path(variables) if Path(entry) not in active.values())
    return dict.fromkeys(active, "") | {"PATH": os.pathsep.join(search)}


def _shell_of(folder: Path) -> Mapping[str, str] | None:
    if not SHELLS:
        return None
    own = folder / ".git"
    if not os.path.isdir(own):  # a linked worktree, or with no `.git` at all a bare repository
        own = folder / os.fsdecode(read_plain(own, 4096)).removeprefix("gitdir: ").rstrip("\n")
    with suppress(ValueError):  # a damaged pointer
        own = Path(os.path.realpath(own))
    shell = SHELLS.get(own.parents[1] if own.parent.name == "worktrees" else own)
    return shell() if shell else None
