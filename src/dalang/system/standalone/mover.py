"""Move a checked-out branch and its files together, or neither.

    mover.py GIT_FOLDER REF BEFORE AFTER    in the checkout
    mover.py GIT_FOLDER                     only clear up after one that was killed

It is a process of its own so that it ends its work even if the server is killed. It holds the
index's lock throughout, and names the branch, so a checkout that is switched meanwhile moves
nothing else. The old files are kept as hard links, so putting them back needs no free space.
"""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

_GIT = ("git", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")


class Stopped(Exception):
    pass


def git(*args: str, index: Path | None = None, check: bool = True) -> bytes:
    env = os.environ | ({"GIT_INDEX_FILE": str(index)} if index else {})
    done = subprocess.run([*_GIT, *args], env=env, capture_output=True)
    if check and done.returncode:
        raise Stopped(done.stderr.decode(errors="replace").strip()[-2000:])
    return done.stdout


def is_file(path: Path) -> bool:
    """A file or a link, which is not reached through a link."""
    is_reached = not any(parent.is_symlink() for parent in path.parents)
    return is_reached and (path.is_symlink() or path.is_file())


class Move:
    def __init__(self, own: Path) -> None:
        self.folder, self.index, self.lock = own / "dalang-move", own / "index", own / "index.lock"
        self.journal, self.new_index = self.folder / "journal", self.folder / "index"
        #: The index's lock is a link to this, which tells it from anybody else's.
        self.token = self.folder / "lock"

    def run(self, ref: str, before: str, after: str) -> None:
        self.folder.mkdir()
        self.token.touch()
        try:
            os.link(self.token, self.lock)
        except FileExistsError:
            raise Stopped(f"{self.lock} exists: another git command is at work.") from None
        if git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD").split() != [
            *map(os.fsencode, (before, ref))
        ]:
            raise Stopped("The checkout has just changed its branch or its commit.")
        if self.index.exists():
            shutil.copy2(self.index, self.new_index)
        listing = os.fsdecode(git("diff-tree", "-r", "-z", "--name-status", before, after))
        fields = listing.split("\0")[:-1]
        paths = fields[1::2]
        for number, (how, path) in enumerate(zip(fields[::2], map(Path, paths), strict=True)):
            if is_file(path):
                if how == "A" and not self._is_renamed_by_case(path, paths):
                    raise Stopped(f"{path} is in the way.")
                self._keep(path, self.folder / str(number))
        (partial := self.folder / "partial").write_text(json.dumps([after, paths]))
        partial.replace(self.journal)
        # Only now: linking a file has changed its time.
        git("update-index", "-q", "--refresh", index=self.new_index, check=False)
        git("read-tree", "-m", "-u", "--no-recurse-submodules", before, after, index=self.new_index)
        git("update-ref", "-m", "dalang: land", ref, after, before)

    @staticmethod
    def _is_renamed_by_case(path: Path, paths: list[str]) -> bool:
        return sum(other.lower() == str(path).lower() for other in paths) > 1

    @staticmethod
    def _keep(path: Path, kept: Path) -> None:
        if path.is_symlink():
            kept.symlink_to(path.readlink())
        elif path.stat().st_dev == kept.parent.stat().st_dev:
            os.link(path, kept)
        else:
            shutil.copy2(path, kept)

    def end(self, *, was_killed: bool = False) -> None:
        """HEAD decides: the files go with it, forward or back."""
        holds_lock = self.lock.exists() and self.token.exists() and self.lock.samefile(self.token)
        if self.journal.exists():
            after, paths = json.loads(self.journal.read_text())
            if git("rev-parse", "HEAD").decode().strip() != after:
                self._go_back(after, paths, was_killed)
            elif holds_lock and self.new_index.exists():
                self.new_index.replace(self.index)
            self.journal.unlink()
        if holds_lock:
            self.lock.unlink()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _go_back(self, after: str, paths: list[str], was_killed: bool) -> None:
        pairs = [(Path(path), self.folder / str(number)) for number, path in enumerate(paths)]
        for path, kept in pairs:
            is_as_it_was = is_file(path) and kept.exists() and path.exists() and path.samefile(kept)
            if is_file(path) and not is_as_it_was and not (was_killed and _is_edited(path, after)):
                path.unlink()
            if not os.path.lexists(kept):
                with suppress(OSError):  # the folders that were made for a new file
                    os.removedirs(path.parent)
        for path, kept in pairs:
            if os.path.lexists(kept) and not os.path.lexists(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(kept, path)


def _is_edited(path: Path, after: str) -> bool:
    """Days may have passed. What git wrote is the new version, or the start of it."""
    if path.is_symlink():
        return False
    new = git("cat-file", "--filters", f"{after}:{path}", check=False)
    return not new.startswith(path.read_bytes())


def main(own: str, *move: str) -> str | None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("It took too long."))
    fcntl.flock(os.open(own, os.O_RDONLY), fcntl.LOCK_EX)
    mover = Move(Path(own))
    try:
        mover.end(was_killed=True)
        try:
            if move:
                mover.run(*move)
        finally:
            mover.end()
    except (Stopped, OSError) as error:
        return str(error)
    return None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
