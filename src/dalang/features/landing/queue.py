"""One queue for each project and target branch, taking one task at a time."""

from contextlib import suppress

import sqlalchemy as sa

from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.errors import DalangError, Unavailable
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.features.landing import target
from dalang.features.landing.candidate import Attempt, MergeConflict, Passed, build_and_test
from dalang.features.landing.events import LandingChanged, LandingRequested
from dalang.features.landing.models import UNDER_WAY, Landing, LandingState
from dalang.features.landing.points import SOURCE_FILTERS
from dalang.features.landing.service import get_landing, set_state
from dalang.features.projects.recipe import NotAccepted, Recipe, accepted_recipe
from dalang.features.projects.repository import tip_of
from dalang.system.git import name_some
from dalang.system.watch import Watch, watch

# git refused for a reason that no file change announces, such as a held lock.
_RETRY_REFUSED_SECONDS = 5
_SETTLE_SECONDS = 0.5


class _Watches:
    """For each waiting landing, the folders in which its obstacle may clear."""

    def __init__(self, app: App) -> None:
        self.by_queue: dict[str, list[Watch]] = {}


async def work_queue(app: App, queue: str) -> float | None:
    for earlier in app.resource(_Watches).by_queue.pop(queue, []):
        earlier.close()
    delays = [await _land(app, landing_id) for landing_id in await app.db.read(_in_order, queue)]
    return min(filter(None, delays), default=None)


def _in_order(uow: UnitOfWork, queue: str) -> list[str]:
    project_id, _, branch = queue.partition(":")
    query = sa.select(Landing.id).where(
        Landing.project_id == project_id, Landing.target == branch, Landing.state.in_(UNDER_WAY)
    )
    return list(uow.session.scalars(query.order_by(Landing.requested_at)))


async def _land(app: App, landing_id: str) -> float | None:
    """Take a landing as far as it can go now. One that waits does not hold up the rest."""
    files: list[str] = []
    try:
        while (again := await _advance(app, await app.db.read(get_landing, landing_id))) == 0:
            pass
        return again
    except Unavailable:
        raise
    except NotAccepted as error:
        state, reason = LandingState.WAITING, error.message
    except MergeConflict as error:
        state, reason, files = LandingState.CONFLICT, error.message, error.files
    except DalangError as error:
        state, reason = LandingState.FAILED, error.message
    await app.db.write(set_state, landing_id, state, reason, files)
    return None


async def _advance(app: App, landing: Landing) -> float | None:
    """One step. Returns the seconds until the next, or None if an event must come first."""
    task, project = landing.task, landing.task.project
    if landing.state not in UNDER_WAY or task.finish_request:
        return None
    tip, commit, onto = (
        await tip_of(project, landing.target),
        landing.passed_commit,
        landing.passed_on,
    )
    if commit and not await project.git.commit_of(commit):
        commit = None  # it waited so long that git collected it
    if commit and await project.git.is_ancestor(commit, tip.commit):
        await app.db.write(set_state, landing.id, LandingState.LANDED, _label(landing))
        return None
    recipe = await accepted_recipe(project, tip)
    verify = task.verify or recipe.verify or None
    if landing.automatic and not verify:
        raise DalangError(
            "Only tested work lands by itself, and the project has no verify command. Set one, or "
            f"land it yourself: dalang task land {task.id}"
        )
    if commit and onto:
        # Even a stale merge tells which files it needs, so a blocked one is not tested in vain.
        if obstacle := await target.find_obstacle(project, landing.target, onto, commit):
            return await _wait(app, landing, obstacle, onto, commit)
        if (onto, landing.verify) == (tip.commit, verify):
            return await _publish(app, landing, onto, commit)
    await _test(app, landing, tip.commit, recipe, verify)
    return 0


async def _test(app: App, landing: Landing, onto: str, recipe: Recipe, verify: str | None) -> None:
    git, source = landing.task.project.git, landing.source or landing.task.end_commit
    if source is None:
        raise DalangError("The task has no commit to land: its branch is gone.")

    def begin(uow: UnitOfWork) -> None:
        row = get_landing(uow, landing.id)
        row.source, row.passed_commit, row.passed_on, row.verify = source, None, None, None
        set_state(uow, landing.id, LandingState.VERIFYING)

    def record(uow: UnitOfWork, passed: Passed, command: str | None) -> None:
        row = get_landing(uow, landing.id)
        row.passed_commit, row.passed_on, row.verify = passed.commit, onto, command
        row.altered = name_some(passed.altered) or None

    async def withdrawn() -> bool:
        return (await app.db.read(get_landing, landing.id)).state not in UNDER_WAY

    await app.db.write(begin)
    await _refuse_dropped_commits(landing, onto, source)
    merged = source
    for rewrite in app.plugins.get(SOURCE_FILTERS):
        merged = await rewrite(git, onto, merged)
    if await git.is_ancestor(merged, onto):
        await app.db.write(record, Passed(onto, []), None)
        return
    passed = await app.events.unless(
        build_and_test(app, Attempt(landing, onto, merged, recipe, verify)),
        withdrawn,
        lambda event: isinstance(event, LandingChanged) and event.landing_id == landing.id,
    )
    crash_point("landing.verified")
    if passed:
        await app.db.write(record, passed, verify)


async def _refuse_dropped_commits(landing: Landing, onto: str, source: str) -> None:
    """After a reset, amend or rebase of the target, a merge would bring the old commits back."""
    git, worktree = landing.task.project.git, landing.task.worktree
    base = worktree.base_commit if worktree else onto
    if not await git.is_ancestor(base, onto) and await git.is_ancestor(base, source):
        raise MergeConflict(
            f"{landing.target} was rewritten, and no longer has the commit that this task started "
            "from. Landing would bring it back. In the task's worktree, run `git rebase --onto "
            f"{landing.target} {base[:12]}`, then land it again."
        )


async def _publish(app: App, landing: Landing, onto: str, commit: str) -> float:
    project = landing.task.project
    crash_point("landing.unmoved")
    complaint = await target.move(project, landing.target, onto, commit)
    crash_point("landing.moved")
    # The next step reads the ref: it landed, or someone else's commit came first.
    if (await tip_of(project, landing.target)).commit != onto:
        return 0
    reason = f"git would not move {landing.target}: {complaint}"
    await app.db.write(set_state, landing.id, LandingState.WAITING, reason)
    return _RETRY_REFUSED_SECONDS


async def _wait(
    app: App, landing: Landing, obstacle: target.Obstacle, onto: str, commit: str
) -> float | None:
    def look_again(_new_folder: bool) -> None:
        app.reconcilers.wake_soon(RECONCILER, landing.queue, _SETTLE_SECONDS)

    with suppress(OSError):  # at the kernel's limit, the safety pass still looks
        watches = app.resource(_Watches).by_queue.setdefault(landing.queue, [])
        watches.append(watch(obstacle.folders, look_again))
    await app.db.write(set_state, landing.id, LandingState.WAITING, obstacle.reason, obstacle.files)
    # It may have cleared just before the watch began.
    return (
        None
        if await target.find_obstacle(landing.task.project, landing.target, onto, commit)
        else 0
    )


def _label(landing: Landing) -> str | None:
    if landing.passed_commit == landing.passed_on:
        return f"Nothing to merge: its branch has no commit that {landing.target} lacks."
    if landing.altered:
        return (
            f"Setup or verify changed {landing.altered}. Those changes did not land, so the tests "
            "saw another version."
        )
    return None if landing.verified else "Unverified: the project has no verify command."


RECONCILER = Reconciler(
    "merge queue",
    lambda uow: {
        landing.queue
        for landing in uow.session.scalars(sa.select(Landing).where(Landing.state.in_(UNDER_WAY)))
    },
    work_queue,
    [wake_on(LandingRequested, lambda event: event.queue)],
)
