"""Land on a branch of origin. No push is ever forced."""

from collections.abc import Sequence
from pathlib import Path

from dalang.base.projects.api import Project, Tip, fetching
from dalang.base.sandbox.api import is_on
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.work.landing import local
from dalang.work.landing.settings import LandingSettings

_PUSH = ("push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no")


async def fetch_tip(app: App, project: Project, branch: str) -> Tip:
    async with fetching.lock_of(app, project):
        if tip := await fetching.find_tip(
            project, branch, app.settings.of(LandingSettings).remote_timeout
        ):
            return tip
    raise Conflict(f"origin has no branch {branch}. Push it first, or choose another target.")


async def push(
    app: App, project: Project, tip: Tip, commit: str, seconds: float, along: Sequence[str] = ()
) -> bool:
    """False if somebody else's push came first. A branch that is new has an empty `tip.commit`.

    The refspecs `along` go with it, all or none.
    """
    hooks = not is_on(app.settings)  # a hook may run whatever an agent has landed
    if not hooks:
        await _upload_large_files(project, commit, seconds)
    refspecs = (f"{commit}:refs/heads/{tip.branch}", *along)
    atomic = ["--atomic"] if along else []
    pushed = await fetching.ask(project, seconds, *_PUSH, *atomic, "origin", *refspecs, hooks=hooks)
    if pushed.ok:
        return True
    if (await fetching.find_tip(project, tip.branch, seconds) or Tip(tip.branch, "")) != tip:
        return False
    if "cannot lock ref" in pushed.complaint:
        raise fetching.Unreachable(f"Another push holds origin/{tip.branch}; trying again soon.")
    raise Conflict(f"The push to origin/{tip.branch} was refused. {pushed.complaint}")


async def push_aside(project: Project, commit: str, ref: str, seconds: float) -> str | None:
    """To a ref that is no branch, so with no hooks. Returns git's complaint if it failed."""
    pushed = await fetching.ask(project, seconds, *_PUSH, "origin", f"{commit}:{ref}")
    return None if pushed.ok else pushed.complaint


async def _upload_large_files(project: Project, commit: str, seconds: float) -> None:
    """As git-lfs would from its hook."""
    if Path(project.git_dir, "lfs", "objects").is_dir():
        sent = await fetching.ask(project, seconds, "lfs", "push", "origin", commit)
        if not sent.ok:
            raise Conflict(f"git-lfs could not upload to origin. {sent.complaint}")


async def catch_up(project: Project, tip: Tip) -> None:
    """Fast-forward the local branch too where nothing is in the way: new tasks start from it."""
    git = project.git
    present = await git.commit_of(f"refs/heads/{tip.branch}")
    if present and present != tip.commit and await git.is_ancestor(present, tip.commit):
        checkout = await local.inspect(project, tip.branch)
        if not await checkout.obstacle(present, tip.commit):
            await local.move(project, tip.branch, present, tip.commit)
