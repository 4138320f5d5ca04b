"""A crew's folder in the home: a git repository of its mail and its context documents."""

import time
from contextlib import suppress
from pathlib import Path

from dalang.core.home import Home
from dalang.system.git import QUICK_SECONDS, Git, fixed_identity


class Channel:
    def __init__(self, home: Home, crew_id: str) -> None:
        self.root = home.root / "crews" / crew_id
        self.inbox = self.root / "inbox"
        self.outbox = self.root / "outbox"
        self.archive = self.root / "archive"
        self.saved_context = self.root / "saved-context"

    def context_of(self, prefix: str) -> Path:
        return self.saved_context / f"{prefix}context.md"

    def create(self) -> None:
        for folder in (self.inbox, self.outbox, self.archive, self.saved_context):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    async def commit(self, message: str) -> None:
        """Everything that has changed, if anything has."""
        git, own = Git(self.root, fixed_identity()), self.root / ".git"
        if not (own / "refs").is_dir():  # a backup keeps no empty folder
            await git.run("init", "--quiet", "--template=", "--initial-branch=main")
        with suppress(FileNotFoundError):
            if time.time() - (lock := own / "index.lock").stat().st_mtime > QUICK_SECONDS:
                lock.unlink()  # no git of ours lives that long
        await git.run("add", "--all", "--force", "--", ".", ":(exclude,glob)**/.*")
        if not (await git.attempt("diff", "--cached", "--quiet")).ok:
            await git.run("commit", "--quiet", "--no-gpg-sign", "--file=-", stdin=message.encode())
