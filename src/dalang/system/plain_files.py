"""Reading a file that an agent may have swapped for a link, or for a pipe that never ends."""

import errno
import os
import stat
from pathlib import Path
from typing import BinaryIO


def open_plain(path: Path, *, follow: bool = False) -> BinaryIO:
    """Raises `OSError` for anything but an ordinary file."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | (0 if follow else os.O_NOFOLLOW))
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "Not an ordinary file", str(path))
    return open(descriptor, "rb")


def read_plain(path: Path, largest: int = 1024 * 1024, *, follow: bool = False) -> bytes:
    """Its first `largest` bytes; none if it is not there, or is no ordinary file."""
    try:
        with open_plain(path, follow=follow) as file:
            return file.read(min(largest, os.fstat(file.fileno()).st_size))
    except OSError:
        return b""


def read_end(path: Path, size: int) -> bytes:
    """Its last `size` bytes, which may begin within a line; none where `read_plain` gives none."""
    try:
        with open_plain(path, follow=True) as file:
            file.seek(max(file.seek(0, os.SEEK_END) - size, 0))
            return file.read(size)
    except OSError:
        return b""
