"""The conversation as the run's pane shows it."""

import re
import sys

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
BOLD, DIM, RED = "1", "2", "31"


def show(text: str, style: str = "") -> None:
    """An agent's words never move the cursor or reach the terminal's settings."""
    plain = _CONTROLS.sub("", text)
    sys.stdout.buffer.write((f"\x1b[{style}m{plain}\x1b[0m" if style else plain).encode())
    sys.stdout.buffer.flush()
