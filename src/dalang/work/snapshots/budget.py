"""How much a task's snapshots may add to the user's repository."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from dalang.core.home import Home, write_private
from dalang.runs.worktrees.api import Worktree
from dalang.work.snapshots.models import Reason

#: A file over these sizes may use half, and three quarters, of the budget. So a growing log or
#: data set cannot crowd out the source.
LARGE_FILE, MIDDLING_FILE = 1024 * 1024, 64 * 1024
#: What a snapshot at the end of a turn or of a run may add once the budget is spent.
ALLOWANCE = 1024 * 1024
# A person asked for these, or files are about to be replaced on the strength of them.
_UNLIMITED = (Reason.MANUAL, Reason.BEFORE_REWIND, Reason.REWIND)


@dataclass
class Ledger:
    #: Bytes of file content, before git compresses it.
    spent: int = 0
    #: The size and time of each uncommitted file in the last snapshot, which costs nothing again.
    paid: dict[str, list[int]] = field(default_factory=dict)

    @classmethod
    def load(cls, home: Home, worktree: Worktree) -> "Ledger":
        try:
            return cls(**json.loads(_file(home, worktree).read_bytes()))
        except (FileNotFoundError, ValueError):
            return cls()

    def save(self, home: Home, worktree: Worktree) -> None:
        write_private(_file(home, worktree), json.dumps(vars(self)))

    def charge(
        self, budget: int, reason: Reason, files: dict[str, os.stat_result]
    ) -> dict[str, str]:
        """Pay for the smallest first. Returns those that there is no room for, with the reason."""
        earlier, self.paid, refused = self.paid, {}, {}
        least = self.spent + (0 if reason is Reason.CHANGE else ALLOWANCE)
        for path, found in sorted(files.items(), key=lambda item: item[1].st_size):
            size, version = found.st_size, [found.st_size, found.st_mtime_ns]
            if earlier.get(path) != version:
                share = 0.5 if size > LARGE_FILE else 0.75 if size > MIDDLING_FILE else 1
                if self.spent + size > max(budget * share, least) and reason not in _UNLIMITED:
                    refused[path] = f"over the task's budget of {budget / 2**20:g} MiB"
                    continue
                self.spent += size
            self.paid[path] = version
        return refused


def _file(home: Home, worktree: Worktree) -> Path:
    return home.records / f"{worktree.id}.snapshots.json"
