"""Which files were changed and then put back, which comparing their contents cannot show."""

import asyncio
import os
import re
import sys
from collections import Counter
from collections.abc import AsyncIterator, Collection
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path

from dalang.system.plain_files import read_plain

_GENERATED_PATH = re.compile(r"(?i)(?<![a-z])(?:gen|generated|dist)(?:/|\.\w+$)|__generated__/")
_GENERATED_HEAD = re.compile(
    rb"(?i)do not (?:edit|modify)|@generated|auto\w*[- ]?generated|generated (?:by|from|using|with)"
)
_HEAD_BYTES = 1024


@asynccontextmanager
async def rewritten(folder: Path, names: Collection[str]) -> AsyncIterator[list[str]]:
    """Afterwards, the list holds those of `names` that were written, moved or deleted twice.

    Once is no change if the content is the same, as when code is generated again. Where the
    kernel cannot count for us, once is enough. Generated code is often formatted next, so it
    counts only if it was changed and then deleted, which is how git puts a file back.
    """
    found: list[str] = []
    before = await asyncio.to_thread(_stamps, folder, names)
    with ExitStack() as cleanup:
        counter = None
        if sys.platform == "linux":
            with suppress(OSError):  # its limit on watches
                counter = _Counter(folder, names, cleanup)
        yield found
        if counter:
            counter.read()
    if counter and counter.is_complete:
        files = {str(path) for path, count in counter.changes.items() if count > 1}
        # Nothing watches a folder that was made anew, so there once is enough.
        folders = tuple(f"{path}/" for path in counter.folders.values() if counter.changes[path])
        changed = [name for name in names if name in files or name.startswith(folders)]
    else:
        after = await asyncio.to_thread(_stamps, folder, names)
        changed = [name for name in names if before.get(name) != after.get(name)]
    generated = await asyncio.to_thread(_generated, folder, changed)
    undone = counter.undone if counter else set()
    found += (name for name in changed if name not in generated or Path(name) in undone)


def _generated(folder: Path, names: Collection[str]) -> set[str]:
    return {
        name
        for name in names
        if _GENERATED_PATH.search(name)
        or _GENERATED_HEAD.search(read_plain(folder / name, _HEAD_BYTES))
    }


def _stamps(folder: Path, names: Collection[str]) -> dict[str, tuple[int, int]]:
    stamps = {}
    for name in names:
        with suppress(OSError):
            if not os.path.isdir(path := os.path.join(folder, name)):  # a submodule
                stamps[name] = ((status := os.lstat(path)).st_ino, status.st_ctime_ns)
    return stamps


class _Counter:
    def __init__(self, folder: Path, names: Collection[str], cleanup: ExitStack) -> None:
        from inotify_simple import INotify, flags  # type: ignore[import-untyped]

        self.changes, self.is_complete = Counter[Path](), True
        self.undone: set[Path] = set()
        self._inotify, self._flags = cleanup.enter_context(INotify()), flags
        self._written: set[Path] = set()
        self._replaced = flags.MOVED_FROM | flags.MOVED_TO | flags.DELETE
        events = self._replaced | flags.MODIFY | flags.CLOSE_WRITE
        direct = map(Path, {os.path.dirname(name) for name in names})
        parents = {parent for each in direct for parent in (each, *each.parents)}
        self.folders = {self._inotify.add_watch(folder / p, events): p for p in parents}
        loop = asyncio.get_running_loop()
        loop.add_reader(self._inotify.fileno(), self.read)
        cleanup.callback(loop.remove_reader, self._inotify.fileno())

    def read(self) -> None:
        for event in self._inotify.read(timeout=0):
            if event.mask & self._flags.Q_OVERFLOW:
                self.is_complete = False
            elif event.name:
                path = self.folders[event.wd] / event.name
                if event.mask & self._flags.MODIFY:
                    self._written.add(path)
                elif event.mask & self._replaced or path in self._written:
                    self._written.discard(path)
                    if event.mask & self._flags.DELETE and self.changes[path]:
                        self.undone.add(path)
                    self.changes[path] += 1
