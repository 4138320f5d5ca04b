"""A checkout in which sandboxed programs work has a repository of its own, laid over the real one.

It holds one branch, and borrows the real one's objects read-only. Whatever is in such a checkout
may be hostile, so Dalang's own git runs there only inside a sandbox too. Around each such command,
new objects and the branch's tip are carried to the real repository, as a fetch would carry them.
"""

import asyncio
import json
import math
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO
from weakref import WeakValueDictionary

from dalang.core.errors import Conflict
from dalang.core.home import write_private
from dalang.system import process, sandbox
from dalang.system.plain_files import read_plain
from dalang.system.sandbox import Confinement, Mount
from dalang.system.sandbox_programs import programs

if TYPE_CHECKING:
    from dalang.system.git import Git

_FOLDER = "dalang-sandbox"
_BORROWED = Path("/run/dalang/objects")
_IGNORED = Path("/run/dalang/gitignore")
_SECONDS = 900
_LARGEST_REFS = 256 * 1024 * 1024
_ID = r"[0-9a-f]{40}(?:[0-9a-f]{24})?"
_OWN_OBJECT = re.compile(rf"[0-9a-f]{{2}}/[0-9a-f]{{38,62}}|pack/pack-{_ID}\.idx")
# The settings that decide what a commit holds. The others may hold secrets, or need them.
_COPIED = re.compile(
    r"user\.(name|email)|(filter|merge|diff|color|pull|rebase|extensions)\..+|core\."
    r"(repositoryformatversion|filemode|symlinks|ignorecase|autocrlf|eol|safecrlf|hookspath)"
)
_PACK = """while read -r name; do case $name in
pack/*) git show-index <"$name" | cut -d' ' -f2 ;; *) echo "${name%/*}${name#*/}" ;;
esac; done | git pack-objects --quiet --window=0 --stdout >"$1"
"""
_turns: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()


def lenders(common: Path) -> list[Path]:
    """The folders whose objects a repository borrows, as after `git clone --reference`."""
    lines = os.fsdecode(read_plain(common / "objects/info/alternates")).splitlines()
    return [Path(line) for line in lines if os.path.isabs(line)]


@dataclass(frozen=True)
class Enclosure:
    checkout: Path
    own: Path  # the checkout's HEAD and index, which both repositories share

    @classmethod
    def of(cls, checkout: Path) -> "Enclosure | None":
        """Nothing that a sandboxed program does can make this None: both are mount points."""
        try:
            pointer = os.fsdecode((checkout / ".git").read_bytes())
            own = checkout / pointer.removeprefix("gitdir: ").removesuffix("\n")
            os.stat(own / _FOLDER / "refs.json")
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return None
        except OSError as error:
            raise Conflict(f"Cannot look into {checkout}: {error.strerror}.") from None
        return cls(checkout, own.resolve())

    @property
    def common(self) -> Path:
        """The real repository."""
        return self.own.parents[1]

    @property
    def private(self) -> Path:
        return self.own / _FOLDER / "git"

    async def create(self, git: "Git", branch: str | None, followed: Sequence[str]) -> None:
        """`branch` is the one that may be moved from inside; the `followed` refs can be read."""
        config = await git.fields("config", "--list", "-z")
        if "extensions.refstorage\nreftable" in config:
            raise Conflict(
                "The sandbox cannot work with this repository's reftable format. Convert it: "
                "git refs migrate --ref-format=files"
            )
        tags = await git.text("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        for name in ("objects/info", "refs", "hooks", "info", "lfs", f"worktrees/{self.own.name}"):
            (self.private / name).mkdir(parents=True, exist_ok=True)
        (self.own / "config.worktree").touch()
        write_private(self.private / "objects/info/alternates", f"{_BORROWED}\n")
        write_private(self.private / "packed-refs", f"{tags}\n" if tags else "")
        write_private(self.private / "config", _own_config(config))
        if shallow := read_plain(self.common / "shallow"):
            write_private(self.private / "shallow", shallow)
        write_private(self.private / "HEAD", "ref: refs/heads/unborn\n")
        write_private(
            self.own / _FOLDER / "ignore", await global_file(git, "excludesFile", "ignore")
        )
        own_ref = f"refs/heads/{branch}" if branch else None
        self._remember(own_ref, dict.fromkeys(filter(None, [own_ref, *followed])))

    def mounts(self, *, writable: bool = True) -> list[Mount]:
        common, private, own = self.common, self.private, self.own

        def shared(name: str, writable: bool = False) -> Mount:
            source = common if (common / name).is_dir() else private
            return Mount(source / name, writable, at=common / name)

        return [
            Mount(self.checkout, writable),
            Mount(self.checkout / ".git"),
            Mount(private, writable, at=common),
            Mount(private / "config", at=common / "config"),
            Mount(private / "worktrees", writable, at=common / "worktrees"),
            *(shared("hooks"), shared("info"), shared("lfs", writable)),
            Mount(common / "objects", at=_BORROWED),
            *map(Mount, lenders(common)),
            Mount(own, writable),
            *(Mount(own / name) for name in ("commondir", "gitdir", "config.worktree", _FOLDER)),
            Mount(own / _FOLDER / "ignore", at=_IGNORED),
        ]

    async def run(
        self,
        argv: Sequence[str | Path],
        env: Mapping[str, str],
        *,
        stdin: bytes | BinaryIO | None = None,
        timeout: float = _SECONDS,
        cwd: Path | None = None,
        output: Path | None = None,
        largest: float = math.inf,
    ) -> process.Finished:
        """With no network. `output` is one more file that it may write."""
        env = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(sandbox.HOME), **env}
        index = [Path(env["GIT_INDEX_FILE"]).parent] if "GIT_INDEX_FILE" in env else []
        mounts = [*map(Mount, programs(env, outside=self.checkout)), *self.mounts()]
        mounts += [Mount(path, writable=True) for path in filter(None, [*index, output])]
        wrapper = sandbox.wrapper(Confinement(cwd or self.checkout, mounts))
        return await process.run(
            [*wrapper, *argv], timeout=timeout, stdin=stdin, env=env, largest=largest
        )

    async def exchange(self, real: "Git") -> None:
        """Bring the two repositories level. With nothing new, it starts no program."""
        async with _turns.setdefault(self.own, asyncio.Lock()):
            state = json.loads((self.own / _FOLDER / "refs.json").read_bytes())
            branch, known = state["branch"], state["tips"]
            # Read first: the objects of a commit that is made meanwhile would be left behind.
            inner = branch and _tip(self.private, branch)
            await self._export_objects(real)
            tips = {ref: _tip(self.common, ref) for ref in known}
            if inner and inner not in (known[branch], tips[branch]):
                await _move(real, branch, inner, tips[branch], known[branch])
                tips[branch] = inner
            moved = {ref: tip for ref, tip in tips.items() if tip and tip != known[ref]}
            if tips.get(branch) == inner:
                moved.pop(branch, None)
            if moved:
                was = {branch: f" {inner}" if inner else ""}  # else a new commit could be dropped
                orders = "".join(f"update {r} {tip}{was.get(r, '')}\n" for r, tip in moved.items())
                update = ["git", "-c", f"core.hooksPath={os.devnull}", "update-ref", "--stdin"]
                if not (await self.run(update, {}, stdin=orders.encode(), cwd=self.common)).ok:
                    tips |= {ref: known[ref] for ref in moved}  # locked just now: the next time
            if tips != known:
                self._remember(branch, tips)

    async def _export_objects(self, real: "Git") -> None:
        """git hashes what it unpacks, so no object can pass for another."""
        if not (names := self._own_objects()):
            return
        objects, pack = self.common / "objects", self.own / _FOLDER / "outgoing"
        write_private(pack, b"")
        try:
            listed = "".join(f"{name}\n" for name in names).encode()
            packed = await self.run(
                ["sh", "-c", _PACK, "sh", pack], {}, stdin=listed, cwd=objects, output=pack
            )
            if not packed.ok:
                raise Conflict(f"The commits in {self.checkout} cannot be read: {packed.complaint}")
            with pack.open("rb") as file:
                await real.run("unpack-objects", "-q", stdin=file, timeout=_SECONDS)
        finally:
            pack.unlink(missing_ok=True)
        packs = [
            f"{name[:-3]}{kind}" for name in names if "pack" in name for kind in ("pack", "rev")
        ]
        spent = "\n".join([*names, *packs]).encode()
        await self.run(["xargs", "rm", "-f"], {}, stdin=spent, cwd=objects)

    def _own_objects(self) -> list[str]:
        """Only their names are read out here, where a link could lead anywhere."""
        names: list[str] = []
        with suppress(OSError), os.scandir(self.private / "objects") as folders:
            for folder in folders:
                with suppress(OSError):
                    names += (f"{folder.name}/{name}" for name in os.listdir(folder))
        return list(filter(_OWN_OBJECT.fullmatch, names))

    def _remember(self, branch: str | None, tips: Mapping[str, str | None]) -> None:
        write_private(
            self.own / _FOLDER / "refs.json", json.dumps({"branch": branch, "tips": tips})
        )


async def _move(real: "Git", ref: str, tip: str, present: str | None, expected: str | None) -> None:
    # Not `--all`: another enclosure's HEAD may be at a commit that has yet to be carried over.
    known = ("--not", "--branches", "--remotes", "--tags")
    await real.run("rev-list", "--quiet", "--objects", tip, *known, timeout=_SECONDS)
    if present and present != expected:  # a person has moved it too
        await real.run("update-ref", f"refs/dalang/replaced/{present}", present)
    await real.run("update-ref", "-m", "dalang: from the sandbox", ref, tip, present or "")


def _tip(git_dir: Path, ref: str) -> str | None:
    loose = read_plain(git_dir / ref, 100).decode(errors="replace").strip()
    if loose:
        return loose if re.fullmatch(_ID, loose) else None
    packed = read_plain(git_dir / "packed-refs", _LARGEST_REFS)
    if (end := packed.find(os.fsencode(f" {ref}\n"))) < 0:
        return None
    tip = packed[packed.rfind(b"\n", 0, end) + 1 : end].decode(errors="replace")
    return tip if re.fullmatch(_ID, tip) else None


async def global_file(git: "Git", setting: str, usual_name: str) -> bytes:
    chosen = await git.attempt("config", "--type=path", f"core.{setting}")
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", usual_name)
    return read_plain(git.folder / chosen.text if chosen.ok else usual, follow=True)


def config_quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _own_config(entries: list[str]) -> str:
    usual = ["user.name\nDalang", "user.email\ndalang@localhost"]
    ours = [f"core.excludesfile\n{_IGNORED}", "gc.auto\n0", "maintenance.auto\nfalse"]
    lines = []
    for entry in (*usual, *(e for e in entries if _COPIED.fullmatch(e.partition("\n")[0])), *ours):
        key, has_value, value = entry.partition("\n")
        section, _, name = key.rpartition(".")
        section, _, subsection = section.partition(".")
        heading = f"{section} {config_quoted(subsection)}" if subsection else section
        lines.append(f"[{heading}]\n\t{name} = {config_quoted(value) if has_value else 'true'}\n")
    return "".join(lines)
