"""Put one landing's work on top of what a scratch worktree has checked out."""

from dataclasses import dataclass

import sqlalchemy as sa

from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.landing.models import Landing, LandingState, Method
from dalang.features.landing.points import SOURCE_FILTERS
from dalang.features.landing.settings import LandingSettings
from dalang.features.landing.states import get_landing
from dalang.system.git import SLOW_SECONDS, Git, GitError, name_some
from dalang.system.git_status import read_status
from dalang.system.process import ProgramTimedOut

#: The user's own habits must not change what lands, or move any branch.
PLAIN = ("rerere.enabled=false", "rebase.updateRefs=false", "rebase.autoSquash=false")
_ANY_SIGNER = "--no-verify-signatures"


class MergeConflict(Conflict):
    def __init__(self, message: str, files: list[str] | None = None) -> None:
        super().__init__(message)
        self.files = files or []


@dataclass(frozen=True)
class Stack:
    """A scratch worktree, in which the landings of a batch are stacked on the target's tip."""

    app: App
    git: Git
    tip: str
    identity: dict[str, str]

    async def add(self, landing: Landing) -> str:
        """Returns the new head. After an error, the caller must `go_back`."""
        if undone := landing.reverts or landing.restores:
            await self._undo(landing, await self.app.db.read(get_landing, undone))
        if not landing.reverts:
            await self._apply(landing)
        return await self.git.text("rev-parse", "HEAD")

    async def go_back(self, commit: str) -> None:
        await self.git.attempt("rebase", "--quit")
        await self.git.run("reset", "--quiet", "--hard", commit, timeout=SLOW_SECONDS)

    async def _apply(self, landing: Landing) -> None:
        if landing.source is None:
            raise Conflict("The task has no commit to land: its branch is gone.")
        await self._refuse_foreign_commits(landing, landing.source)
        source = await self._filtered(landing.source)
        if await self.git.is_ancestor(source, "HEAD"):
            return
        if landing.method is Method.MERGE or landing.by_pull_request:
            # Always a merge commit, so that a landing is one step on the target.
            await self._combine(landing, "merge", "--no-ff", "--no-commit", _ANY_SIGNER, source)
            await self._commit(landing, f"Land: {landing.title[:200]}")
            return
        copied = await self._copied_before(landing, source)
        own = (source, "--not", "HEAD", *filter(None, [copied]))
        # A rebase would drop a merge, and with it the conflicts that were resolved in it.
        if landing.method is Method.SQUASH or await self.git.text("rev-list", "--merges", *own):
            await self._squash(landing, source, copied)
        else:
            commits = int(await self.git.text("rev-list", "--count", *own))
            seconds = min(self._commit_seconds * max(commits, 1), SLOW_SECONDS)
            onto = ("--onto", "HEAD", copied or "HEAD")
            await self._combine(landing, "rebase", "--force-rebase", *onto, source, timeout=seconds)

    async def _filtered(self, source: str) -> str:
        return await filtered(self.app, self.git, self.tip, source)

    async def _copied_before(self, landing: Landing, source: str) -> str | None:
        """The part of the branch that the target already has as a copy, unknown to git."""
        earlier = await self.app.db.read(_earlier_source, landing)
        if not earlier or not await self.git.commit_of(earlier):
            return None
        earlier = await self._filtered(earlier)
        return earlier if await self.git.is_ancestor(earlier, source) else None

    async def _squash(self, landing: Landing, source: str, copied: str | None) -> None:
        head = await self.git.text("rev-parse", "HEAD")
        if copied:  # for this merge only, let git know that those commits are in
            await self.git.run("reset", "--soft", await self._loose_commit(head, head, copied))
        await self._combine(landing, "merge", "--squash", "--ff", _ANY_SIGNER, source)
        await self.git.run("reset", "--soft", head)
        await self._commit_changes(landing, landing.title[:200])

    async def _undo(self, landing: Landing, undone: Landing) -> None:
        before, after = str(undone.part_on), str(undone.part_commit)
        if not (await self.git.commit_of(after) and await self.git.is_ancestor(after, self.tip)):
            if landing.reverts:
                raise Conflict(f"{landing.queue.label} no longer has the commit of that landing.")
            return
        await self._combine(
            landing, "revert", "--no-commit", await self._loose_commit(after, before)
        )
        verb = "Revert" if landing.reverts else "Restore"
        await self._commit_changes(landing, f"{verb}: {landing.task.title[:200]}")
        await self.git.run("revert", "--quit")

    async def _refuse_foreign_commits(self, landing: Landing, source: str) -> None:
        """Commits of the base branch that its namesake, the target, does not have."""
        worktree, git = landing.task.worktree, self.git
        if worktree is None or worktree.base_branch != landing.target:
            return
        base, label = worktree.base_commit, landing.queue.label
        if await git.is_ancestor(base, self.tip) or not await git.is_ancestor(base, source):
            return
        cause = f"{label} was rewritten, and no longer has"
        remedy = "In the task's worktree"
        if label != landing.target:
            cause, remedy = f"{label} does not have", f"Push {landing.target}, or in the worktree"
        raise MergeConflict(
            f"{cause} the commit that this task started from, and landing would bring it along. "
            f"{remedy}, run `git rebase --onto {label} {base[:12]}`. Then land it again."
        )

    async def _loose_commit(self, tree_of: str, *parents: str) -> str:
        made = await self.git.run(
            *("commit-tree", "--no-gpg-sign", "-m", "Scratch", f"{tree_of}^{{tree}}"),
            *(argument for parent in parents for argument in ("-p", parent)),
            env=self.identity,
        )
        return made.text

    async def _combine(self, landing: Landing, *args: str, timeout: float = SLOW_SECONDS) -> None:
        config = (argument for item in PLAIN for argument in ("-c", item))
        try:
            done = await self.git.attempt(*config, *args, timeout=timeout, env=self.identity)
        except ProgramTimedOut:
            raise _signer_hangs(timeout) from None
        if done.ok:
            return
        files = [c.path for c in (await read_status(self.git)).changes if c.conflicted]
        if not files:
            raise GitError(f"git could not {args[0]} it: {done.complaint}")
        label = landing.queue.label
        remedy = (
            "Later work builds on it, so undo it in a task of its own."
            if args[0] == "revert"
            else f"Send it back (`dalang landing repair {landing.task_id}`), or merge {label} in "
            "its worktree and land it again."
        )
        raise MergeConflict(f"It conflicts with {label} in {name_some(files)}. {remedy}", files)

    async def _commit_changes(self, landing: Landing, subject: str) -> None:
        if not (await self.git.attempt("diff", "--cached", "--quiet")).ok:
            await self._commit(landing, subject)

    async def _commit(self, landing: Landing, subject: str) -> None:
        try:
            await self.git.run(
                *("commit", "--quiet", "--cleanup=whitespace", "--file=-"),
                stdin=f"{subject}\n\nDalang-Task: {landing.task_id}\n".encode(),
                timeout=self._commit_seconds,
                env=self.identity,
            )
        except ProgramTimedOut:
            raise _signer_hangs(self._commit_seconds) from None

    @property
    def _commit_seconds(self) -> float:
        return self.app.settings.of(LandingSettings).commit_timeout


async def filtered(app: App, git: Git, tip: str, source: str) -> str:
    for rewrite in app.plugins.get(SOURCE_FILTERS):
        source = await rewrite(git, tip, source)
    return source


def _signer_hangs(seconds: float) -> GitError:
    return GitError(
        f"git timed out after {seconds:g} s writing the commit. With commit.gpgsign on, the "
        "signer is probably waiting for a passphrase or a key: unlock it so that signing works "
        "without a prompt, then land it again."
    )


def _earlier_source(uow: UnitOfWork, landing: Landing) -> str | None:
    query = sa.select(Landing.source).where(
        Landing.task_id == landing.task_id,
        Landing.target == landing.target,
        Landing.destination == landing.destination,
        Landing.reverts.is_(None),
        Landing.state.in_([LandingState.LANDED, LandingState.REVERTED]),
    )
    return uow.session.scalar(query.order_by(Landing.requested_at.desc()).limit(1))
