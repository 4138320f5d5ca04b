"""Bring untracked files from the user's checkout into a worktree."""

import asyncio
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from dalang.agents.logins import logins_among
from dalang.base.projects.api import ignored_in
from dalang.runs.worktrees.environment.build import is_python_environment
from dalang.runs.worktrees.environment.generated import entries
from dalang.runs.worktrees.environment.relocation import Relocation
from dalang.runs.worktrees.file_kinds import Caches, is_code
from dalang.system.git import SLOW_SECONDS, Git, nul_joined
from dalang.system.git_collisions import with_parents
from dalang.system.plain_files import read_plain

MOST_FILES, MOST_BYTES = 10_000, 1024**3
INCLUDE_FILE = ".worktreeinclude"
#: In any folder.
_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md")
#: At the top. Not all of `.claude`, which also holds Claude Code's own worktrees.
_AGENT_SETTINGS = (
    *(f".claude/{name}" for name in ("CLAUDE.md", "settings.json", "settings.local.json")),
    *(f".claude/{name}" for name in ("agents", "commands", "hooks", "rules", "skills")),
    *(".mcp.json", ".codex/config.toml", ".agents/skills"),
)
_LARGEST_REWRITTEN, _LARGEST_NAMED = 1024 * 1024, 1024 * 1024


class TooMuch(ValueError):
    def __init__(self) -> None:
        super().__init__(
            f"`copy` matches more than {MOST_FILES:,} files or 1 GiB. Narrow it, or "
            f"{INCLUDE_FILE}, and let `setup` build the rest."
        )


@dataclass(frozen=True)
class Copier:
    checkout: Path
    moved: Relocation
    #: Whether a link to a file elsewhere would still lead there. In a sandbox it would not.
    sees_outside: bool

    async def find(
        self, patterns: list[str], variables: Mapping[str, str], *, for_agent: bool
    ) -> list[str]:
        """Files, links and Python environments that the worktree lacks, by their names in it."""
        if not (self.checkout / ".git").exists():
            return []
        wanted = await self._included()
        extra = await asyncio.to_thread(self._named_by, variables)
        if for_agent:
            extra += [name for name in _AGENT_SETTINGS if os.path.lexists(self.checkout / name)]
            ignored = await ignored_in(self.checkout)
            wanted += [name for name in ignored if os.path.basename(name) in _INSTRUCTIONS]
        wanted += await self._ignored_among(extra)
        if not (patterns or wanted):
            return []
        # The commit decides about these: one that the work deleted must not come back.
        tracked = set(await Git(self.checkout).fields("ls-files", "-z"))
        names = await asyncio.to_thread(self._expand, patterns, wanted, tracked)
        return names if for_agent else await self._without_drafts(names, patterns)

    async def _without_drafts(self, names: list[str], patterns: list[str]) -> list[str]:
        """Code that the user has yet to commit is in no clone, so `verify` must do without it."""
        caches = Caches(self.checkout)
        code = [n for n in names if is_code(n) and n not in patterns and n not in caches]
        drafts = set(code) - set(await self._ignored_among(code))
        return [name for name in names if name not in drafts]

    def copy(self, names: Iterable[str]) -> None:
        for name in names:
            source, target = self.checkout / name, self.moved.worktree / name
            if is_python_environment(source) or not self._has_room(name):
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            if source.is_symlink() and (link := self._link_for(source, target)):
                target.symlink_to(link)
                continue
            shutil.copy2(source, target)
            # Package managers write whole paths into their commands, and people into `.env`.
            names_paths = target.parent.name == ".bin" or target.name.startswith(".env")
            if names_paths and target.stat().st_size <= _LARGEST_REWRITTEN:
                before = os.fsdecode(read_plain(target, _LARGEST_REWRITTEN))
                if "\0" not in before and (text := self.moved.text(before)) != before:
                    target.chmod(0o600)
                    target.write_bytes(os.fsencode(text))
                    shutil.copymode(source, target)

    async def _included(self) -> list[str]:
        """As in Claude Code: the files that `.worktreeinclude` matches and git ignores."""
        if not (self.checkout / INCLUDE_FILE).is_file():
            return []
        listing = ("ls-files", "-z", "--others", "--ignored", f"--exclude-from={INCLUDE_FILE}")
        return await self._ignored_among(await Git(self.checkout).fields(*listing))

    def _named_by(self, variables: Mapping[str, str]) -> list[str]:
        """A variable that names a key or a config file in the checkout now names the worktree's."""
        logins = logins_among(variables)
        files = (v for k, v in variables.items() if k not in logins and v[:1] == "/")
        small = (v for v in files if os.path.isfile(v) and os.path.getsize(v) <= _LARGEST_NAMED)
        names = (self.moved.inside(file) for file in small if not os.access(file, os.X_OK))
        return [str(name) for name in names if name]

    async def _ignored_among(self, names: list[str]) -> list[str]:
        # git refuses the whole question if one of them lies beyond a link.
        names = [
            n for n in names if (self.checkout / n).parent.resolve() == (self.checkout / n).parent
        ]
        if not names:
            return []
        said = await Git(self.checkout).attempt(
            "check-ignore", "-z", "--stdin", stdin=nul_joined(names), timeout=SLOW_SECONDS
        )
        return os.fsdecode(said.stdout).split("\0")[:-1]

    def _expand(self, patterns: list[str], wanted: list[str], tracked: set[str]) -> list[str]:
        queue = [match for pattern in patterns for match in self.checkout.glob(pattern)]
        queue += [self._environment_around(name) or self.checkout / name for name in wanted]
        names, seen, size = set[str](), set[Path](), 0
        while queue:
            if (path := queue.pop()) in seen or path.is_relative_to(self.moved.home):
                continue
            seen.add(path)
            name = str(path.relative_to(self.checkout))
            if ".git" in Path(name).parts or name in tracked:
                continue
            if around := self._environment_around(name):
                names |= {str(around.relative_to(self.checkout))}
            elif path.is_dir() and not path.is_symlink():
                queue += [Path(entry.path) for entry in entries(path)]
            elif (path.is_symlink() or path.is_file()) and self._has_room(name):
                names.add(name)
                size += path.lstat().st_size
                queue += self._missing_target(path)
            if len(names) > MOST_FILES or size > MOST_BYTES:
                raise TooMuch
        return sorted(name for name in names if self._has_room(name))

    def _environment_around(self, name: str) -> Path | None:
        """A copy of one would still run the user's Python, so it is layered instead."""
        places = (self.checkout / parent for parent in with_parents(name.rstrip("/")))
        return next(filter(is_python_environment, places), None)

    def _missing_target(self, path: Path) -> Iterator[Path]:
        """What a link leads to comes along, or the link would lead nowhere."""
        name = self.moved.inside(_target_of(path)) if path.is_symlink() else None
        if name and not os.path.lexists(self.moved.worktree / name):
            yield self.checkout / name

    def _link_for(self, source: Path, target: Path) -> Path | None:
        """None where only the file's content will do."""
        leads_to = _target_of(source)
        if self.moved.inside(leads_to) is not None:
            return Path(os.path.relpath(self.moved.path(leads_to), target.parent))
        return leads_to if self.sees_outside or not leads_to.is_file() else None

    def _has_room(self, name: str) -> bool:
        """A link on the branch must not lead the copy out of the worktree."""
        target = self.moved.worktree / name
        return not os.path.lexists(target) and Path(os.path.realpath(target)) == target


def _target_of(link: Path) -> Path:
    return Path(os.path.normpath(link.parent.resolve() / link.readlink()))
