"""The `dalang` program. Agents and scripts call it often, so it starts with as little as it can."""

import atexit
import gc
import io
import sys

_POLLED = [[noun, "list", "--json"] for noun in ("task", "run", "question")]


def main() -> None:
    # Looking for garbage among fresh imports, and again at exit, is a third of a short command.
    gc.disable()
    atexit.register(gc.freeze)
    if sys.argv[1:] in _POLLED and _print_list(f"/{sys.argv[1]}s"):
        return
    from dalang.cli.tree import dalang

    gc.freeze()
    gc.enable()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a title's emoji must not crash a C locale
    dalang(prog_name="dalang")


def _print_list(path: str) -> bool:
    """The lists that scripts poll, without loading Click. The full command explains a failure."""
    import json

    from dalang.cli.client import Client
    from dalang.cli.projects import list_in_project
    from dalang.core.errors import DalangError

    try:
        sys.stdout.write(json.dumps(list_in_project(Client(), path, None, False)) + "\n")
        sys.stdout.flush()
    except (DalangError, OSError):
        return False
    return True
