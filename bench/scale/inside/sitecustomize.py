"""On the soaked server's PYTHONPATH: at SIGUSR1 it writes down what its memory holds."""

import _sqlite3
import ctypes
import gc
import json
import os
import signal
import sys
from pathlib import Path


def _report(*_: object) -> None:
    gc.collect()
    used = ctypes.CDLL(getattr(_sqlite3, "__file__", None)).sqlite3_memory_used
    used.restype = ctypes.c_int64
    figures = {"Python's blocks": sys.getallocatedblocks(), "SQLite's MB": used() / 1e6}
    Path(os.environ["SOAK_REPORT"]).write_text(json.dumps(figures))


signal.signal(signal.SIGUSR1, _report)
