"""A command agent that writes down each thing submitted to it: `listener.py lines|keys FILE`."""

import json
import os
import sys
import time
import tty

DEAF_SECONDS, DISCARD_SECONDS = 2, 3


def record(text: str) -> None:
    with open(sys.argv[2], "a") as file:
        print(json.dumps(text), file=file)


def read_keys() -> None:
    """Like the worst TUIs: it drops its first input, and ignores Enter soon after a paste."""
    tty.setraw(0)
    os.write(1, b"\x1b[?2004h")
    started, pasted, box, pasting = time.monotonic(), 0.0, b"", False
    while key := sys.stdin.buffer.read(1):
        if time.monotonic() - started < DISCARD_SECONDS:
            continue
        if key != b"\r" or pasting:
            box += key
        elif time.monotonic() - pasted > DEAF_SECONDS:
            record(box.decode())
            box = b""
        if box.endswith((b"\x1b[200~", b"\x1b[201~")):
            box, pasting, pasted = box[:-6], box.endswith(b"0~"), time.monotonic()


if __name__ == "__main__":
    if sys.argv[1] == "keys":
        read_keys()
    for line in sys.stdin:
        record(line.removesuffix("\n"))
