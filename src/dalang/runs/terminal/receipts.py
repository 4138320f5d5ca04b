"""The number of the last input applied for a viewer, kept where a restarted server finds it."""

import os
from pathlib import Path

_SIZE = 8


class Receipt:
    """A plain file, unsynced: it must outlive this process, but no pane outlives a reboot.

    It is read for every frame, because a viewer's old socket may linger beside its new one.
    """

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)

    def read(self) -> int:
        return int.from_bytes(os.pread(self._file, _SIZE, 0))

    def write(self, seq: int) -> None:
        os.pwrite(self._file, seq.to_bytes(_SIZE), 0)

    def close(self) -> None:
        os.close(self._file)
