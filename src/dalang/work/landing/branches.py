"""Delete a landed task's branch, if that was asked for, once its worktree has gone."""

import sqlalchemy as sa

from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.worktrees.api import WorktreeRemoved, lock_of
from dalang.work.landing.models import Landing, LandingState
from dalang.work.landing.states import get_landing

_IS_DUE = sa.and_(Landing.delete_branch, Landing.state == LandingState.LANDED)


def _due(uow: UnitOfWork, task_id: str) -> Landing | None:
    return uow.session.scalar(sa.select(Landing).where(_IS_DUE, Landing.task_id == task_id))


async def _delete_branch(app: App, task_id: str) -> None:
    async with lock_of(app, task_id):  # a task's worktree has the task's id
        landing = await app.db.read(_due, task_id)
        worktree = landing and landing.task.worktree
        if not (landing and worktree) or worktree.on_disk:
            return
        git, ref = landing.task.project.git, f"refs/heads/{worktree.branch}"
        is_in_use = any(each.branch == worktree.branch for each in await git.checkouts())
        if landing.source and not is_in_use and await git.commit_of(ref) == landing.source:
            # After a squash or a rebase, nothing else may lead to its commits.
            await git.run("update-ref", f"refs/dalang/landed/{task_id}", landing.source)
            await git.run("update-ref", "-d", ref, landing.source)
        await app.db.write(_record, landing.id)


def _record(uow: UnitOfWork, landing_id: str) -> None:
    get_landing(uow, landing_id).delete_branch = False


RECONCILER = Reconciler(
    "landed branches",
    lambda uow: uow.session.scalars(sa.select(Landing.task_id).where(_IS_DUE)),
    _delete_branch,
    [wake_on(WorktreeRemoved, lambda event: event.task_id)],
)
