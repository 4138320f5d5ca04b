"""On the soaked server's PYTHONPATH: at SIGUSR1 it writes down what its memory holds."""

import _sqlite3
import ctypes
import gc
import json
import os
import signal
import sys
from pathlib import Path


class _Heap(ctypes.Structure):
    """glibc's `struct mallinfo2`."""

    _fields_ = [
        (name, ctypes.c_size_t)
        for name in ("arena", "a", "b", "c", "mapped", "d", "e", "in_use", "free", "f")
    ]


def _report(*_: object) -> None:
    gc.collect()
    used = ctypes.CDLL(getattr(_sqlite3, "__file__", None)).sqlite3_memory_used
    used.restype = ctypes.c_int64
    (mallinfo := ctypes.CDLL(None).mallinfo2).restype = _Heap
    heap = mallinfo()
    figures = {
        "Python's blocks": sys.getallocatedblocks(),
        "C heap in use, MB": (heap.in_use + heap.mapped) / 1e6,
        "Of that, SQLite's": used() / 1e6,
        "C heap kept free, MB": heap.free / 1e6,
    }
    Path(os.environ["SOAK_REPORT"]).write_text(json.dumps(figures))


signal.signal(signal.SIGUSR1, _report)
