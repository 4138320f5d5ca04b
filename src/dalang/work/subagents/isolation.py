"""The worktrees of isolated subagents go when their run ends, unless they hold work."""

from dalang.agents.subagents import ISOLATED_FOLDER
from dalang.core.app import App
from dalang.core.reconcile import Reconciler, wake_on
from dalang.runs.runs.api import Process, Run, RunEnded, RunFiles
from dalang.system.git import SLOW_SECONDS, Git


async def _remove_unused(app: App, run_id: str) -> None:
    if not (folders := list((app.home.runs / run_id / ISOLATED_FOLDER).glob("*"))):
        return
    run = await app.db.read(lambda uow: uow.session.get(Run, run_id))
    if run is None or run.process is not Process.ENDED:
        return
    if RunFiles(app.home, run.id, run.launch_id).cli.exists():
        return  # made in the sandbox, so no git may run in them out here; they go with the run
    for folder in folders:
        kept = await Git(folder).attempt("for-each-ref", "--count=1", "--contains=HEAD")
        if kept.stdout:  # and git itself refuses if anything is uncommitted
            await run.project.git.attempt("worktree", "remove", folder, timeout=SLOW_SECONDS)


RECONCILER = Reconciler(
    "isolated worktrees", lambda uow: (), _remove_unused, [wake_on(RunEnded, lambda e: e.run_id)]
)
