"""A login that a sandboxed CLI shares with the user. The warden runs this, outside.

A refresh token works once, so new tokens must reach the user's file, and the user's must reach the
sandbox. The CLI has a copy, of which only the tokens come back: nothing else in there is trusted.
"""

import fcntl
import json
import os
import stat
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

LARGEST_FILE = 1024 * 1024
# All in seconds.
_LOOK, _CLOSE_LOOK = 0.5, 0.02
_LONGEST_TURN = 10  # a renewal may keep the others waiting this long
_LONGEST_WAIT = 15
_NEWS = 2  # for this long after new tokens came in, the CLI may have the old ones in hand


class SharedLogin:
    """`folder` is the open folder of the copy, which an agent may fill with links and pipes."""

    def __init__(self, spec: dict[str, Any], folder: int) -> None:
        self.hosts: list[str] = spec["hosts"]
        self._file, self._fields = os.path.realpath(spec["file"]), spec["fields"]
        self._cli_lock: str | None = spec["lock"]
        self._folder, self._name = folder, os.path.basename(spec["copy"])
        self._agreed: Any = None  # what both sides had when they were last the same
        self._news_until = 0.0
        self._syncing, self._has_turn = threading.Lock(), threading.Lock()
        self._held = ExitStack()
        self.sync()
        self._news_until = 0

    def follow(self) -> None:
        while True:
            time.sleep(_LOOK)
            self.sync()

    def sync(self) -> bool:
        """Whether the sandbox had new tokens. What fails is tried again at the next look."""
        with self._syncing, suppress(OSError):
            if (theirs := _read(self._file)) is None:
                if not os.path.exists(self._file):  # the user has logged out
                    self._agreed = None
                    os.unlink(self._name, dir_fd=self._folder)
                return False
            copy = _read(self._name, self._folder)
            merged = with_new_tokens(self._agreed, copy, theirs, self._fields)
            if merged != theirs:
                _write(self._file, merged)
            if theirs != self._agreed:
                _write(self._name, merged, self._folder)
                self._news_until = time.monotonic() + _NEWS
            self._agreed = merged
            return bool(merged != theirs)
        return False

    def may_renew(self) -> bool:
        """Before a connection to where it is renewed. Renewals of one login take turns.

        False if another has just been made: the CLI then fails this try, and reads its file again.
        """
        is_new_turn = self._has_turn.acquire(blocking=False)
        if is_new_turn:
            self._take_locks()
        self.sync()
        is_current = time.monotonic() >= self._news_until
        if is_new_turn:
            seconds = _LONGEST_TURN if is_current else 0
            threading.Thread(target=self._keep_turn, args=[seconds], daemon=True).start()
        return is_current

    def close(self) -> None:
        """After the sandbox's end. Nothing is synchronised from here on."""
        self.sync()
        self._syncing.acquire()
        self._held.close()
        with suppress(OSError):
            os.unlink(self._name, dir_fd=self._folder)

    def _take_locks(self) -> None:
        """One among sandboxes, and the CLI's own, for its processes outside."""
        deadline = time.monotonic() + _LONGEST_WAIT
        with suppress(OSError):
            folder = os.open(os.path.dirname(self._file), os.O_RDONLY)
            self._held.callback(os.close, folder)
            _until(deadline, lambda: fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB))
            if lock := self._cli_lock:
                _until(deadline, lambda: os.mkdir(lock))
                self._held.callback(_remove, lock)

    def _keep_turn(self, seconds: float) -> None:
        deadline, before = time.monotonic() + seconds, self._agreed
        while time.monotonic() < deadline and not self.sync() and self._agreed == before:
            time.sleep(_CLOSE_LOOK)
        self._held.close()
        self._has_turn.release()


def with_new_tokens(agreed: Any, copy: Any, theirs: Any, fields: list[str]) -> Any:
    """The user's, with the copy's tokens wherever the user has not got new ones meanwhile."""
    if not all(isinstance(each, dict) for each in (agreed, copy, theirs)):
        return theirs
    merged = {
        key: with_new_tokens(agreed.get(key), copy.get(key), value, fields)
        for key, value in theirs.items()
    }
    is_login = any(name in theirs for name in fields)
    if is_login and all(agreed.get(name) == theirs.get(name) for name in fields):
        # Never an empty one: a CLI blanks the tokens that it was refused.
        given = {name: copy.get(name) for name in fields}
        merged |= {k: v for k, v in given.items() if v and isinstance(v, str | int | float)}
    return merged


def _until(deadline: float, take: Callable[[], None]) -> None:
    while True:
        try:
            return take()
        except (BlockingIOError, FileExistsError):
            if time.monotonic() > deadline:
                raise
        time.sleep(_CLOSE_LOOK)


def _remove(lock: str) -> None:
    with suppress(OSError):
        os.rmdir(lock)


def _read(path: str, folder: int | None = None) -> Any:
    """None for anything but a whole file of JSON."""
    with suppress(OSError, ValueError, RecursionError), ExitStack() as opened:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
        opened.callback(os.close, descriptor)
        if stat.S_ISREG(os.fstat(descriptor).st_mode):
            return json.loads(os.read(descriptor, LARGEST_FILE))
    return None


def _write(path: str, content: Any, folder: int | None = None) -> None:
    partial = f"{path}.{os.urandom(4).hex()}"
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    try:
        with open(os.open(partial, flags, 0o600, dir_fd=folder), "w", encoding="utf-8") as file:
            json.dump(content, file, indent=2)
            file.flush()
            os.fsync(file.fileno())
        os.rename(partial, path, src_dir_fd=folder, dst_dir_fd=folder)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(partial, dir_fd=folder)
