"""A fresh conversation may begin on earlier work: a fork, or a reopened task."""

from dalang.core.app import App
from dalang.runs.runs.api import Continuity, LaunchPlan
from dalang.work.snapshots.capture import newest


async def brief(app: App, launch: LaunchPlan) -> None:
    worktree = launch.run.worktree
    if not (
        worktree and launch.adapter.takes_instructions and launch.continuity is Continuity.FRESH
    ):
        return
    if await app.db.read(newest, worktree.id):
        launch.prompt.append(launch.prompts.render("snapshots/earlier-work"))
