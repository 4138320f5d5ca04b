"""Keeps an agent's git to its own worktree. All worktrees share their branches and their stash.

The guard is a `git` on the agent's PATH, and hooks that its environment switches on for this one
repository. The user's config is not touched, so their own git never meets it. It stops mistakes;
only the sandbox stops a program that means harm.
"""

import asyncio
import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from dalang.core.home import write_private
from dalang.system import standalone
from dalang.system.git import Git
from dalang.system.git_enclosure import Enclosure, config_quoted, global_file
from dalang.system.git_snapshot import own_dir
from dalang.system.plain_files import read_plain

#: In a worktree's git folder. A CLI's own sandbox must keep it read-only.
FOLDER = "dalang-guard"
_HOOKS = {"reference-transaction", "pre-push"}
#: Those that `--no-verify` skips, and the two by which that is noticed.
_SKIPPABLE, _NOTICING = {"pre-commit", "commit-msg"}, {"pre-commit", "prepare-commit-msg"}
_SWITCHES = ("HUSKY", "LEFTHOOK", "LEFTHOOK_EXCLUDE", "SKIP")
_SETTINGS = "GIT_CONFIG_PARAMETERS"


@dataclass(frozen=True)
class Guard:
    checkout: Path
    own: Path

    @classmethod
    def of(cls, checkout: Path) -> "Guard":
        return cls(checkout, own_dir(checkout))

    @property
    def folder(self) -> Path:
        return self.own / FOLDER

    @property
    def bin(self) -> Path:
        return self.folder / "bin"

    @property
    def is_installed(self) -> bool:
        return (self.folder / "hook").exists()

    @property
    def _notes(self) -> Path:
        """Written by the hooks, so by the agent: read with care, and never written from here."""
        return self.own / "dalang-notes"

    @property
    def _stash(self) -> Path:
        return self.own / "dalang-stash"

    def _including(self, file: Path) -> str:
        """GIT_CONFIG_KEY_0 would not do: Codex drops variables with KEY in their names."""
        common = _literal(str(self.own.parents[1]))
        pairs = (
            (f"includeIf.gitdir:{place}.path", str(file))
            # Not the submodules below them.
            for place in (common, f"{common}/worktrees/*", _literal(str(self._stash)))
        )
        return " ".join("=".join(map(_quoted, pair)) for pair in pairs)

    async def install(
        self, branch: str, users_checkout: Path, excluded: Sequence[str], barred: Sequence[str]
    ) -> None:
        """`git add` passes over the `excluded` paths. No command stores a `barred` one."""
        git = Git(self.checkout)
        hooks, ignored, attributes = await asyncio.gather(
            self.their_hooks(users_checkout),
            global_file(git, "excludesFile", "ignore"),
            global_file(git, "attributesFile", "attributes"),
        )
        common = self.own.parents[1]
        facts = {
            "real": shutil.which("git") or "git",
            "checkout": self.checkout,
            "common": common,
            "branch": branch,
            "stash": self._stash,
            "notes": self._notes,
            "hooks": hooks,
            "settings": self._including(self.folder / "config"),
        }
        others = (path for path in (common, *common.glob("worktrees/*")) if path != self.own)
        patterns = "".join(f"\n/{_literal(name)}" for name in excluded if "\n" not in name)
        filtered = "".join(f"\n{config_quoted('/' + _literal(n))} filter=dalang" for n in barred)
        files = {
            "facts": "".join(f"{k}={shlex.quote(str(v))}\n" for k, v in facts.items()),
            "checkouts": "".join(f"{path}\n" for path in others),
            "excludes": f"{os.fsdecode(ignored)}{patterns}\n",
            "attributes": f"{os.fsdecode(attributes)}{filtered}\n",
            "config": self._config(),
            "bin/git": _script("git_shim.sh"),
            "filter": _script("git_filter.sh"),
            "hook": _script("git_hook.sh"),
        }
        for folder in (self.bin, self.folder / "hooks", self._notes):
            folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            write_private(self.folder / name, os.fsencode(text), mode=0o700)
        theirs = {path.name for path in hooks.glob("*") if "." not in path.name}
        for name in _HOOKS | theirs | (_NOTICING if theirs & _SKIPPABLE else set()):
            if not os.path.lexists(link := self.folder / "hooks" / name):
                link.symlink_to("../hook")

    async def their_hooks(self, users_checkout: Path) -> Path:
        found = await Git(self.checkout).attempt("rev-parse", "--git-path", "hooks", hooks=True)
        # Such as husky's, which only an install makes: the user's copy serves as well.
        here = self.checkout / found.text
        return here if here.is_dir() or Enclosure.of(self.checkout) else users_checkout / found.text

    def _config(self) -> str:
        hooks, excludes, attributes = (
            config_quoted(str(self.folder / name)) for name in ("hooks", "excludes", "attributes")
        )
        clean = config_quoted(shlex.quote(str(self.folder / "filter")).replace("%", "%%") + " %f")
        return (
            f"[core]\nhooksPath = {hooks}\nexcludesFile = {excludes}\nlogAllRefUpdates = true\n"
            f"attributesFile = {attributes}\n"
            "splitIndex = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
            "[rebase]\nupdateRefs = false\n"
            f'[filter "dalang"]\nclean = {clean}\nsmudge = cat\nrequired = true\n'
        )

    def around(self, env: Mapping[str, str], *, has_keys: bool = True) -> dict[str, str]:
        """The environment with the guard switched on."""
        env = self.on_path(env)
        if not has_keys:  # each commit would fail
            env[_SETTINGS] += " 'commit.gpgSign'='false' 'tag.gpgSign'='false'"
        switches = (f"export {name}={shlex.quote(env[name])}" for name in _SWITCHES if name in env)
        env["DALANG_HOOK_SWITCHES"] = ";".join(switches)
        return {**env, _SETTINGS: f"{env[_SETTINGS]} {self._including(self.folder / 'config')}"}

    def on_path(self, env: Mapping[str, str]) -> dict[str, str]:
        """With its `git` alone, and the settings that were made through that."""
        own = self._including(self._notes / "config")
        settings = " ".join(filter(None, [env.get(_SETTINGS), own]))
        path = os.pathsep.join([str(self.bin), env.get("PATH", os.defpath)])
        return {**env, _SETTINGS: settings, "PATH": path}

    def made(self) -> set[str]:
        """The refs of the branches and tags that the agent has created."""
        return set(os.fsdecode(read_plain(self._notes / "made")).split())

    def taken(self) -> list[str]:
        """The commits whose changes the agent has squashed into its own."""
        return re.findall(r"(?m)^[0-9a-f]+$", read_plain(self._notes / "taken").decode("latin-1"))

    def dropped_a_stash_entry(self, since: float) -> bool:
        """One of the user's. git calls a hook only as the last one goes."""
        note = self._notes / "stash-dropped"
        return os.path.lexists(note) and note.lstat().st_mtime >= since

    def stashed(self) -> dict[str, str]:
        """The worktree's own stash: each entry's commit, and its message."""
        enclosure = Enclosure.of(self.checkout)
        log = read_plain((enclosure.private if enclosure else self._stash) / "logs/refs/stash")
        return dict(re.findall(r"(?m)^\w+ ([0-9a-f]+) .*?\t(.*)", log.decode(errors="replace")))


def _script(name: str) -> str:
    return resources.files(standalone).joinpath(name).read_text(encoding="utf-8")


def _literal(path: str) -> str:
    return re.sub(r"[\\*?\[]| $", r"\\\g<0>", path)


def _quoted(text: str) -> str:
    """As git quotes for itself; it reads no other way."""
    return "'" + text.replace("'", "'\\''") + "'"
