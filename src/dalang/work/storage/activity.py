"""Whether somebody is at work in a worktree, which the database cannot know."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from dalang.core.home import Home
from dalang.runs.worktrees.api import Provided, Worktree
from dalang.system.git import GitError
from dalang.system.git_snapshot import own_dir

# A file from an archive or a wrong clock can be dated years ahead, and would stay new for ever.
_CLOCK_ERROR = timedelta(days=1)


def was_edited(home: Home, worktree: Worktree, since: datetime, now: datetime) -> bool:
    """Whether a file was written, moved or deleted there, or a commit made."""
    earliest, latest = since.timestamp(), (now + _CLOCK_ERROR).timestamp()
    return any(earliest < time < latest for time in _times(home, worktree))


def _times(home: Home, worktree: Worktree) -> Iterator[float]:
    checkout = worktree.path(home)
    with suppress(OSError, GitError):
        yield checkout.stat().st_mtime
        yield (own_dir(checkout) / "logs" / "HEAD").stat().st_mtime
    for _, entry in Provided(home, worktree).caches.walk_past():
        with suppress(OSError):
            yield entry.stat(follow_symlinks=False).st_mtime
