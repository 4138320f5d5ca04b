"""The files of a worktree that a command would run, as far as its words tell."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from dalang.system.plain_files import read_plain

MOST_SCRIPTS = 200
_OF_PYTEST = ("pytest.ini", "pyproject.toml", "setup.cfg", "conftest.py", "tests/conftest.py")
_READ_BY = {
    "make": ("GNUmakefile", "Makefile", "makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "rake": ("Rakefile",),
    "tox": ("tox.ini", "tox.toml"),
    "nox": ("noxfile.py",),
    "cargo": ("Cargo.toml", ".cargo/config.toml"),
    "go": ("go.mod", "go.work"),
    "pytest": _OF_PYTEST,
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}
_PROSE = (".md", ".rst", ".txt")
_COMMENT = re.compile(r"(?m)^\s*(?:#(?!!)|//).*")


def reached_by(command: str, worktree: Path) -> Iterator[tuple[Path, str]]:
    """Each one's name, and its text without comments. Those that they name in turn follow."""
    queue, seen = [(Path(), command)], set[Path]()
    for beside, text in queue:
        words = list(dict.fromkeys(re.findall(r"[\w.@+-][\w./@+-]*", text)))
        names = [*words, *(name for word in words for name in _READ_BY.get(Path(word).name, ()))]
        # As after `cd backend` or `make -C backend`.
        folders = [Path(), beside, *(Path(w) for w in words if os.path.isdir(worktree / w))]
        for name in (Path(os.path.normpath(f / n)) for f in dict.fromkeys(folders) for n in names):
            is_new = name not in seen and ".." not in name.parts and name.suffix not in _PROSE
            if is_new and len(seen) < MOST_SCRIPTS and os.path.isfile(worktree / name):
                seen.add(name)
                if "\0" not in (script := os.fsdecode(read_plain(worktree / name, 2**16))):
                    queue.append((name.parent, script := _COMMENT.sub("", script)))
                    yield name, script
