"""Land on a branch of origin. No push is ever forced."""

from pathlib import Path

from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.features.landing import local
from dalang.features.projects.models import Project
from dalang.features.projects.repository import Tip
from dalang.features.sandbox.settings import is_on
from dalang.system.git import GitError
from dalang.system.process import Finished, ProgramTimedOut


class Unreachable(Conflict):
    """origin may answer later, so the landing waits."""


async def fetch_tip(project: Project, branch: str, seconds: float) -> Tip:
    if tip := await find_tip(project, branch, seconds):
        return tip
    raise Conflict(f"origin has no branch {branch}. Push it first, or choose another target.")


async def find_tip(project: Project, branch: str, seconds: float) -> Tip | None:
    git, tracking = project.git, f"refs/remotes/origin/{branch}"
    if not (await git.attempt("remote", "get-url", "origin")).ok:
        raise Conflict(f"{project.path} has no remote called origin. Add one, or land locally.")
    fetched = await _ask(
        project,
        seconds,
        *("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"),
        *("origin", f"+refs/heads/{branch}:{tracking}"),
    )
    if "couldn't find remote ref" in fetched.complaint:
        return None
    if not fetched.ok:
        raise Unreachable(f"Cannot fetch from origin; trying again soon. {fetched.complaint}")
    return Tip(branch, await git.text("rev-parse", "--verify", tracking))


async def push(app: App, project: Project, tip: Tip, commit: str, seconds: float) -> bool:
    """False if somebody else's push came first. A branch that is new has an empty `tip.commit`."""
    hooks = not is_on(app.settings)  # a hook may run whatever an agent has landed
    if not hooks:
        await _upload_large_files(project, tip, commit, seconds)
    pushed = await _ask(
        project,
        seconds,
        *("push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"),
        *("origin", f"{commit}:refs/heads/{tip.branch}"),
        hooks=hooks,
    )
    if pushed.ok:
        return True
    if (await find_tip(project, tip.branch, seconds) or Tip(tip.branch, "")) != tip:
        return False
    raise GitError(f"The push to origin/{tip.branch} was refused. {pushed.complaint}")


async def _upload_large_files(project: Project, tip: Tip, commit: str, seconds: float) -> None:
    """As git-lfs would from its hook."""
    if Path(project.git_dir, "lfs", "objects").is_dir():
        sent = await _ask(project, seconds, "lfs", "push", "origin", commit)
        if not sent.ok:
            raise GitError(f"git-lfs could not upload for origin/{tip.branch}. {sent.complaint}")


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
