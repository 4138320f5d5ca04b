"""Notice, and undo, what an agent that got past the guard did to the user's branches and stash.

The user works in the same repository meanwhile. So a change is undone only where git's logs show
that it was the agent's; of anything else that is gone for good, the user is only told.
"""

import json
import time
from dataclasses import asdict, dataclass, replace
from itertools import takewhile

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.app import App
from dalang.core.home import write_private
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import LaunchPlan, Process, Run, RunEnded, get_run
from dalang.runs.worktrees.api import Worktree, WorktreeEvent, lock_of
from dalang.system.git import Git
from dalang.system.git_guard import Guard
from dalang.system.plain_files import read_plain
from dalang.work.inspection.commits import Commit, reflog
from dalang.work.inspection.findings import Finding, digest
from dalang.work.inspection.models import inspection_of
from dalang.work.inspection.work import Work, work_of

PREFIX = "trespass:"
_RECORD = "before.json"
#: How a person takes a task's commits by hand, and how a landing does.
_BY_HAND = ("merge ", "pull", "rebase", "reset: ", "dalang: ")


@dataclass(frozen=True)
class Before:
    """The user's branches and stash entries, as an agent began its work."""

    at: float
    branches: dict[str, str]
    #: Newest first: each entry's commit, and its message.
    stash: dict[str, str]
    #: The branches that have a copy on a remote.
    pushed: list[str]
    #: The agent has gone, so what changes now is not its doing.
    is_over: bool = False

    def save(self, guard: Guard) -> None:
        write_private(guard.folder / _RECORD, json.dumps(asdict(self)))


async def begin_watch(app: App, launch: LaunchPlan) -> None:
    if launch.guard and (worktree := launch.run.worktree):
        async with lock_of(app, worktree.id):
            if _recorded(launch.guard):  # its last run may have died with the server
                await check(app, await app.db.read(work_of, worktree.id, time.time()))
            (await _look(worktree.project.git)).save(launch.guard)


async def _look(git: Git) -> Before:
    at = time.time() - 1  # a file's clock is coarser
    listing = await git.text(
        "for-each-ref", "--format=%(refname) %(objectname) %(upstream)", "refs/heads", "refs/stash"
    )
    rows = [line.split(" ") for line in listing.splitlines()]
    refs, pushed = (
        {ref: tip for ref, tip, _ in rows},
        [ref for ref, _, upstream in rows if upstream],
    )
    entries = await reflog(git, "refs/stash") if refs.pop("refs/stash", None) else []
    return Before(at, refs, {entry.id: entry.cause for entry in entries}, pushed)


def _recorded(guard: Guard | None) -> Before | None:
    text = guard and read_plain(guard.folder / _RECORD, 2**26)
    return Before(**json.loads(text)) if text else None


async def users_stash(work: Work) -> list[str]:
    present = [entry.id for entry in await reflog(work.git, "refs/stash")]
    before = _recorded(work.guard)
    return list(dict.fromkeys([*(before.stash if before else ()), *present]))


def findings(work: Work) -> list[Finding]:
    return [Finding(PREFIX + digest(words), words) for words in work.inspections[0].trespasses]


async def check(app: App, work: Work, *, is_last: bool = False) -> bool:
    """Returns whether there was a trespass. The caller holds the worktree's lock."""
    guard, git = work.guard, work.git
    if not (guard and (before := _recorded(guard))) or before.is_over:
        return False
    now = await _look(git)
    changed = [ref for ref, tip in before.branches.items() if now.branches.get(ref) != tip]
    tasks = await app.db.read(_task_branches, changed) | work.made
    theirs = {ref: before.branches[ref] for ref in changed if ref not in tasks}
    moved = {ref: tip for ref, tip in theirs.items() if ref in now.branches}
    ours = await reflog(git, f"worktrees/{guard.own.name}/HEAD") if moved else []
    undone = [await _undo_moves(work, guard, ref, tip, ours) for ref, tip in moved.items()]
    gone = {ref: tip for ref, tip in theirs.items() if ref not in {*now.branches, *before.pushed}}
    dropped = {entry: words for entry, words in before.stash.items() if entry not in now.stash}
    if dropped and guard.dropped_a_stash_entry(before.at):
        undone.append(await _put_back(git, dropped))
        dropped = {}
    losses = [
        *await _lost_branches(git, gone),
        *await _lost_entries(Git(work.worktree.project.folder), dropped),
    ]
    trespasses = [words for words in undone if words]
    if trespasses or losses:
        await app.db.write(_tell, work.worktree, trespasses, losses)
    if trespasses:  # so that it is not found again
        before = replace(before, at=time.time(), branches=(await _look(git)).branches)
    if trespasses or is_last:
        replace(before, is_over=is_last).save(guard)
    return bool(trespasses)


def _task_branches(uow: UnitOfWork, refs: list[str]) -> set[str]:
    names = [ref.removeprefix("refs/heads/") for ref in refs]
    query = sa.select(Worktree.branch).where(Worktree.branch.in_(names))
    return {f"refs/heads/{branch}" for branch in uow.session.scalars(query)}


async def _undo_moves(
    work: Work, guard: Guard, ref: str, was: str, ours: list[Commit]
) -> str | None:
    git, name = work.git, ref.removeprefix("refs/heads/")
    written = {move.id for move in ours if move.was_written_here}

    # People point a branch of theirs at a task to look at it, but hardly the target.
    is_in_use = any(c.branch == name and c.path != guard.checkout for c in await git.checkouts())
    is_target = name == work.worktree.base_branch and not is_in_use
    by_hand = _BY_HAND if is_target else (*_BY_HAND, "branch: ")

    def is_ours(move: Commit) -> bool:
        """It was checked out here, or was pointed at a commit from here."""
        return move in ours or (move.id in written and not move.cause.startswith(by_hand))

    tip = str(await git.commit_of(ref))
    moves = await reflog(git, ref)
    if not moves or moves[0].id != tip:  # it was moved with no word in its log
        moves.insert(0, Commit(tip, 0, "", "", ""))
    moves = list(takewhile(lambda move: move.id != was, moves))
    if not (first := next(filter(is_ours, reversed(moves)), None)):
        return None
    if not all(map(is_ours, moves[: (count := moves.index(first) + 1)])):
        return (
            f"Its agent moved your branch {name} to {first.id[:8]}, untested, and the branch has "
            f"moved on since. See `git reflog {name}`."
        )
    good, here = moves[count].id if count < len(moves) else was, Git(guard.checkout)
    if (await here.attempt("symbolic-ref", "--quiet", "HEAD")).text == ref:
        await here.run("update-ref", "--no-deref", "HEAD", tip)
    await git.run("update-ref", "-m", "dalang: put back", ref, good, tip)
    return f"Its agent moved your branch {name} to {tip[:8]}. Dalang put it back at {good[:8]}."


async def _put_back(git: Git, entries: dict[str, str]) -> str:
    if not await reflog(git, "refs/stash"):  # the guard kept the ref, but its log had gone
        await git.run("update-ref", "-d", "refs/stash")
    for entry, words in reversed(entries.items()):
        await git.run("stash", "store", "--message", words, entry, env=await git.identity())
    named = ", ".join(entry[:8] for entry in entries)
    return f"Its agent took {named} off your stash. Dalang put that back."


async def _lost_branches(git: Git, gone: dict[str, str]) -> list[str]:
    holders = ("for-each-ref", "--count=1", "refs/heads", "refs/remotes", "refs/tags")
    return [
        f"The branch {(name := ref.removeprefix('refs/heads/'))} was deleted, and no other has its "
        f"commits. To have it back: git branch {name} {tip[:12]}"
        for ref, tip in gone.items()
        if not (await git.attempt(*holders, f"--contains={tip}")).stdout
    ]


async def _lost_entries(git: Git, dropped: dict[str, str]) -> list[str]:
    """One that was popped has left its files changed: in the user's checkout, or in a commit."""
    lost = []
    for entry, words in dropped.items():
        listed = await git.attempt("diff", "--name-only", "-z", "--no-renames", f"{entry}^", entry)
        paths = [f":(literal){path}" for path in listed.text.split("\0")[:-1][:200]]
        if not (paths and (await git.attempt("diff", "--quiet", f"{entry}^", "--", *paths)).ok):
            continue
        theirs = ("--exclude=dalang/*", "--branches", "--glob=refs/stas[h]", f"^{entry}^")
        if not await git.text("rev-list", "-n1", *theirs, "--", *paths):
            lost.append(
                f'The stash entry "{words[:60]}" was dropped. To have it back: git stash store '
                f"{entry[:12]}"
            )
    return lost


def _tell(uow: UnitOfWork, worktree: Worktree, trespasses: list[str], losses: list[str]) -> None:
    about = WorktreeEvent(worktree_id=worktree.id, **worktree.subjects())
    record = uow.session.merge(inspection_of(uow, worktree.id))
    record.trespasses = list(dict.fromkeys([*record.trespasses, *trespasses]))
    for words in trespasses:
        title = "An agent changed your repository"
        notify(uow, PREFIX + digest(worktree.id, words), Level.ERROR, title, words, about=about)
    for words in losses:
        title = "Did you remove this while an agent was at work?"
        notify(uow, f"gone:{digest(words)}", Level.WARNING, title, words, about=about)


async def _after_a_run(app: App, run_id: str) -> None:
    """One that failed or was stopped never reaches its finish."""
    run = await app.db.read(lambda uow: uow.session.get(Run, run_id))
    if run is None or run.worktree_id is None:
        return
    async with lock_of(app, run.worktree_id):
        work = await app.db.read(work_of, run.worktree_id, time.time())
        run = await app.db.read(get_run, run_id)
        await check(app, work, is_last=run.process is Process.ENDED)


RECONCILER = Reconciler(
    "trespasses", lambda uow: [], _after_a_run, [wake_on(RunEnded, lambda event: event.run_id)]
)
