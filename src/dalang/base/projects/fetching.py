"""Asking a project's origin for its branches."""

import asyncio

from dalang.base.projects.models import Project
from dalang.base.projects.repository import Tip
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.system.process import Finished, ProgramTimedOut


class Unreachable(Conflict):
    """origin may answer later, so the landing waits."""


def lock_of(app: App, project: Project) -> asyncio.Lock:
    """Two fetches of one branch, or two catch-ups, would trip over each other's lock files."""
    return app.lock("origin", project.git_dir)


async def find_tip(project: Project, branch: str, seconds: float) -> Tip | None:
    tracking = f"refs/remotes/origin/{branch}"
    if not await fetch(project, f"+refs/heads/{branch}:{tracking}", seconds):
        return None
    return Tip(branch, await project.git.text("rev-parse", "--verify", tracking))


async def fetch(project: Project, refspec: str, seconds: float) -> bool:
    """False if origin has no such ref."""
    fetched = await ask(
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


async def ask(project: Project, seconds: float, *args: str, hooks: bool = False) -> Finished:
    try:
        return await project.git.attempt(*args, timeout=seconds, hooks=hooks)
    except ProgramTimedOut:
        raise Unreachable(f"origin did not answer in {seconds:g} s; trying again soon.") from None
