"""Moving a branch that is checked out. `standalone/mover.py` does it."""

import sys
from pathlib import Path

from dalang.system import process, standalone
from dalang.system.git import SLOW_SECONDS, git_environment
from dalang.system.git_snapshot import own_dir

_SCRIPT = Path(standalone.__file__).with_name("mover.py")


async def move_checkout(checkout: Path, ref: str, before: str, after: str) -> str | None:
    """Returns why it did not; the checkout is then as it was."""
    return await _mover(checkout, ref, before, after)


async def end_earlier_move(checkout: Path) -> None:
    """One that is still running is waited for; one that was killed is completed or undone."""
    if (own_dir(checkout) / "dalang-move").exists():
        await _mover(checkout)


async def _mover(checkout: Path, *move: str) -> str | None:
    argv: list[str | Path] = [sys.executable, "-I", "-S", _SCRIPT, own_dir(checkout), *move]
    done = await process.run(
        argv, timeout=SLOW_SECONDS, cwd=checkout, env=git_environment(checkout)
    )
    return None if done.ok else done.complaint
