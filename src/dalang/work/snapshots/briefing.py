"""A fresh conversation may begin on earlier work: a fork, or a reopened task."""

from dalang.core.app import App
from dalang.runs.runs.models import Continuity
from dalang.runs.runs.points import Clause, LaunchContext
from dalang.work.snapshots.taking import newest


async def clauses(app: App, launch: LaunchContext) -> list[Clause]:
    worktree = launch.run.worktree
    if not (worktree and launch.adapter.has_hooks and launch.continuity is Continuity.FRESH):
        return []
    last = await app.db.read(newest, worktree.id)
    return [Clause(launch.prompts.render("snapshots/earlier-work"))] if last else []
