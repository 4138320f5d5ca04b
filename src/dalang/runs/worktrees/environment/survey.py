"""Which languages a worktree holds, from a short look at its upper folders."""

import os
from dataclasses import dataclass
from pathlib import Path

DEEPEST, MOST_FOLDERS = 4, 1000
_NOT_SOURCE = ("node_modules", "target", "vendor", "__pycache__")
_OF_PYTHON = ("pyproject.toml", "setup.cfg", "requirements.txt", "Pipfile")


@dataclass(frozen=True)
class Survey:
    #: The names in each folder, by its path within the worktree. The top comes first.
    folders: dict[Path, set[str]]

    @classmethod
    def of(cls, worktree: Path) -> "Survey":
        folders: dict[Path, set[str]] = {}
        queue = [Path()]
        for folder in queue:
            try:
                entries = list(os.scandir(worktree / folder))
            except OSError:
                continue
            names = {entry.name for entry in entries}
            if names & {"pyvenv.cfg", "conda-meta"}:
                continue
            folders[folder] = names
            if len(folder.parts) < DEEPEST:
                below = sorted(entry.name for entry in entries if _is_source(entry))
                queue += [folder / name for name in below][: MOST_FOLDERS - len(queue)]
        return cls(folders)

    def with_file(self, *names: str) -> list[Path]:
        return [folder for folder, held in self.folders.items() if not held.isdisjoint(names)]

    @property
    def has_python(self) -> bool:
        names = (name for held in self.folders.values() for name in held)
        return any(name.endswith(".py") or name in _OF_PYTHON for name in names)


def _is_source(entry: os.DirEntry[str]) -> bool:
    is_plain = not entry.name.startswith(".") and entry.name not in _NOT_SOURCE
    return is_plain and entry.is_dir(follow_symlinks=False)
