"""For a project with `push_branches`: a copy of each task's branch on origin, and the way back."""

from contextlib import suppress

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.base.projects.api import Project, ProjectChanged, Tip, fetching, tip_of
from dalang.core.app import App
from dalang.core.errors import Conflict, DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Run
from dalang.runs.worktrees.api import Worktree, WorktreeEvent, lock_of
from dalang.work.checkpoints.api import without_checkpoints
from dalang.work.landing import origin
from dalang.work.landing.models import Landing
from dalang.work.landing.settings import LandingSettings
from dalang.work.snapshots.api import Snapshot, SnapshotTaken
from dalang.work.tasks.api import Destination, Task

#: Shorter than for a landing: a resume goes on from the local branch if origin is away.
_RESUME_SECONDS = 30
#: A commit is followed by a snapshot, so the newest one tells of it with no call of git.
_HEAD = (
    sa.select(Snapshot.head)
    .where(Snapshot.worktree_id == Worktree.id)
    .order_by(Snapshot.number.desc())
    .limit(1)
    .scalar_subquery()
)
_PUSHED = (
    sa.select(Worktree, _HEAD)
    .join(Project)
    .join(Task, Task.id == Worktree.task_id)
    .where(
        Worktree.on_disk,
        Project.push_branches,
        Project.removed_at.is_(None),
        Task.deleted_at.is_(None),
        Task.landing_state != "landed",
        # The branch of a pull request gets only what has passed verify.
        ~sa.exists().where(
            Landing.task_id == Task.id, Landing.destination == Destination.PULL_REQUEST
        ),
    )
)


def _dealt_with(_app: App) -> dict[str, dict[str, str | None]]:
    """By project, then by worktree: the head that was last pushed, or refused."""
    return {}


def _heads(uow: UnitOfWork, project_id: str) -> list[tuple[Worktree, str | None]]:
    return list(uow.session.execute(_PUSHED.where(Project.id == project_id)))


async def _push_all(app: App, project_id: str) -> None:
    heads = await app.db.read(_heads, project_id)
    earlier = app.resource(_dealt_with).get(project_id, {})
    known = {worktree.id: earlier.get(worktree.id, worktree.base_commit) for worktree, _ in heads}
    app.resource(_dealt_with)[project_id] = known
    for worktree, head in heads:
        if head in (None, known[worktree.id]):
            continue
        try:
            await _push(app, worktree)
        except Unavailable:
            raise
        except DalangError as error:
            await app.db.write(_tell, worktree, error)
            if isinstance(error, fetching.Unreachable):
                return  # the safety pass tries again
        known[worktree.id] = head


async def _push(app: App, worktree: Worktree) -> None:
    project, branch, git = worktree.project, worktree.branch, worktree.project.git
    seconds = app.settings.of(LandingSettings).remote_timeout
    if not (tip := await git.commit_of(f"refs/heads/{branch}")):
        return
    # As it would land: a checkpoint that the agent committed is not published.
    work = await without_checkpoints(git, (await tip_of(project, worktree.base_branch)).commit, tip)
    async with fetching.lock_of(app, project):
        theirs = await fetching.find_tip(project, branch, seconds)
    if theirs and await git.is_ancestor(work, theirs.commit):
        return
    if theirs and not await git.is_ancestor(theirs.commit, work):
        raise Conflict(
            f"origin/{branch} has commits that the task's branch lacks, and no push is forced. "
            "Merge them in its worktree, or delete that branch on origin."
        )
    await git.run("update-ref", _pushed_ref(worktree), work)
    if not await origin.push(app, project, theirs or Tip(branch, ""), work, seconds):
        raise fetching.Unreachable(
            f"Another push to origin/{branch} came first; trying again soon."
        )


def _tell(uow: UnitOfWork, worktree: Worktree, error: DalangError) -> None:
    is_away = isinstance(error, fetching.Unreachable)
    key = f"unpushed:{worktree.project_id}:{uow.now:%F}" if is_away else f"unpushed:{worktree.id}"
    about = WorktreeEvent(worktree_id=worktree.id, **worktree.subjects())
    notify(uow, key, Level.WARNING, f"{worktree.branch} was not pushed", error.message, about=about)


async def take_newer_from_origin(app: App, run: Run) -> None:
    """Before a worktree is rebuilt. One that is there stays as it is."""
    project, worktree = run.project, run.worktree
    if not (project.push_branches and worktree and worktree.task_id and worktree.has_history):
        return
    git, ref = project.git, f"refs/heads/{worktree.branch}"
    async with lock_of(app, worktree.id):
        if worktree.path(app.home).exists():
            return
        theirs = None
        with suppress(Conflict):
            async with fetching.lock_of(app, project):
                theirs = await fetching.find_tip(project, worktree.branch, _RESUME_SECONDS)
        if theirs is None or await _was_ours(worktree, theirs.commit):
            return
        ours = await git.commit_of(ref)
        is_in_use = any(
            each.branch == worktree.branch and each.path.is_dir() for each in await git.checkouts()
        )
        if not is_in_use and (ours is None or await git.is_ancestor(ours, theirs.commit)):
            await git.run("update-ref", "-m", "dalang: from origin", ref, theirs.commit, ours or "")


async def _was_ours(worktree: Worktree, commit: str) -> bool:
    """Then the snapshots know better: taking it could undo a rewind."""
    snapshots = f"refs/dalang/snapshots/{worktree.id}"
    listing = ("for-each-ref", "--count=1", f"--contains={commit}")
    return bool(await worktree.project.git.text(*listing, snapshots, _pushed_ref(worktree)))


async def refuse_dropped_work(worktree: Worktree, theirs: Tip, work: str) -> None:
    """A pull request would bring back what was pushed here, and then rewound or rewritten."""
    git = worktree.project.git
    pushed = await git.attempt("merge-base", _pushed_ref(worktree), theirs.commit)
    if pushed.ok and not await git.is_ancestor(pushed.text, work):
        raise Conflict(
            f"origin/{theirs.branch} still has commits that the task has dropped, and no push is "
            "forced. Delete that branch on origin, and land it again."
        )


def _pushed_ref(worktree: Worktree) -> str:
    """What was pushed may be a cleaned copy, which no snapshot has."""
    return f"refs/dalang/pushed/{worktree.id}"


RECONCILER = Reconciler(
    "work branches",
    lambda uow: uow.session.scalars(
        sa.select(Project.id).where(Project.push_branches, Project.removed_at.is_(None))
    ),
    _push_all,
    [wake_on(kind, lambda event: event.project_id) for kind in (SnapshotTaken, ProjectChanged)],
)
