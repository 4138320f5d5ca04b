"""Stands in for a busy agent: it repaints 30 lines of source 100 times a second, for 5 seconds.

Each repaint turns a spinner and a counter, and two a second bring a new line.
"""

import argparse
import time
from pathlib import Path

LINES = [line for line in Path(argparse.__file__).read_text().splitlines() if line.strip()]

input("ready\n")
for frame in range(500):
    shown = LINES[1000 + frame // 50 :][:30]
    body = "".join(f"\x1b[2K\x1b[3{len(line) % 7 + 1}m│ {line[:110]}\x1b[0m\n" for line in shown)
    print(f"\x1b[H{body}\x1b[2K{'⠋⠙⠹⠸⠼⠴⠦⠧'[frame % 8]} Thinking… {frame * 7} tokens", flush=True)
    time.sleep(0.01)
input("finished\n")
