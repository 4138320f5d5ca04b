"""Land on a branch of origin. No push is ever forced."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from dalang.base.projects.api import Project, Tip
from dalang.base.sandbox.api import is_on
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.system.process import Finished, ProgramTimedOut
from dalang.work.landing import local
from dalang.work.landing.settings import LandingSettings

_PUSH = ("push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no")


class Unreachable(Conflict):
    """origin may answer later, so the landing waits."""


async def fetch_tip(app: App, project: Project, branch: str) -> Tip:
    async with lock_of(app, project):
        if tip := await find_tip(project, branch, app.settings.of(LandingSettings).remote_timeout):
            return tip
    raise Conflict(f"origin has no branch {branch}. Push it first, or choose another target.")


def lock_of(app: App, project: Project) -> asyncio.Lock:
    """Two fetches of one branch, or two catch-ups, would trip over each other's lock files."""
    return app.lock("origin", project.id)


async def find_tip(project: Project, branch: str, seconds: float) -> Tip | None:
    tracking = f"refs/remotes/origin/{branch}"
    if not await fetch(project, f"+refs/heads/{branch}:{tracking}", seconds):
        return None
    return Tip(branch, await project.git.text("rev-parse", "--verify", tracking))


async def fetch(project: Project, refspec: str, seconds: float) -> bool:
    """False if origin has no such ref."""
    fetched = await _ask(
        project,
        seconds,
        *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"),
        *("origin", refspec),
    )
    if fetched.ok or "couldn't find remote ref" in fetched.complaint:
        return fetched.ok
    if not (await project.git.attempt("remote", "get-url", "origin")).ok:
        raise Conflict(
            f"{project.path} has no remote called origin. Add one, or keep the work local."
        )
    raise Unreachable(f"Cannot fetch from origin; trying again soon. {fetched.complaint}")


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
    pushed = await _ask(project, seconds, *_PUSH, *atomic, "origin", *refspecs, hooks=hooks)
    if pushed.ok:
        return True
    if (await find_tip(project, tip.branch, seconds) or Tip(tip.branch, "")) != tip:
        return False
    if "cannot lock ref" in pushed.complaint:
        raise Unreachable(f"Another push holds origin/{tip.branch}; trying again soon.")
    raise Conflict(f"The push to origin/{tip.branch} was refused. {pushed.complaint}")


async def push_aside(project: Project, commit: str, ref: str, seconds: float) -> str | None:
    """To a ref that is no branch, so with no hooks. Returns git's complaint if it failed."""
    pushed = await _ask(project, seconds, *_PUSH, "origin", f"{commit}:{ref}")
    return None if pushed.ok else pushed.complaint


async def _upload_large_files(project: Project, commit: str, seconds: float) -> None:
    """As git-lfs would from its hook."""
    if Path(project.git_dir, "lfs", "objects").is_dir():
        sent = await _ask(project, seconds, "lfs", "push", "origin", commit)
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


async def _ask(project: Project, seconds: float, *args: str, hooks: bool = False) -> Finished:
    try:
        return await project.git.attempt(*args, timeout=seconds, hooks=hooks)
    except ProgramTimedOut:
        raise Unreachable(f"origin did not answer in {seconds:g} s; trying again soon.") from None
