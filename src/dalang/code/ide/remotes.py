"""Talking to a repository's remote."""

from dalang.base.projects.api import Project, fetching
from dalang.base.sandbox.api import is_on
from dalang.code.ide.access import operable_project
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.system.git import GitError
from dalang.system.process import ProgramTimedOut

SECONDS = 100


async def has_origin(project: Project) -> bool:
    return (await project.git.attempt("remote", "get-url", "origin")).ok


async def fetch_origin(app: App, project_id: str) -> None:
    await fetch(app, await operable_project(app, project_id))


async def fetch(app: App, project: Project, remote: str = "origin") -> None:
    """Also forgets the branches that the remote no longer has."""
    if remote == "origin" and not await has_origin(project):
        raise Conflict(
            f"{project.path} has no remote called origin. Add one with `git remote add`."
        )
    async with fetching.lock_of(app, project):
        fetched = await project.git.attempt(
            *("fetch", "--quiet", "--prune", "--no-prune-tags", "--no-write-fetch-head"),
            *("--no-recurse-submodules", "--", remote),
            timeout=SECONDS,
        )
    if not fetched.ok:
        raise GitError(f"Could not fetch from {remote}.\n{fetched.complaint}")


async def fetch_upstream(app: App, project: Project, branch: str) -> str:
    """The tip of what the branch follows; without an upstream, of its namesake on origin."""
    listing = await project.git.text(
        "for-each-ref", "--format=%(upstream:remotename) %(upstream)", f"refs/heads/{branch}"
    )
    remote, _, upstream = listing.partition(" ")
    if remote != ".":  # which is the repository itself
        await fetch(app, project, remote or "origin")
    if tip := await project.git.commit_of(upstream or f"refs/remotes/origin/{branch}"):
        return tip
    raise Conflict(f"{remote or 'origin'} has no branch for {branch} to follow. Push it first.")


async def delete_on_origin(app: App, project: Project, tips: dict[str, str]) -> dict[str, str]:
    """Each goes only if it is still at its tip. Returns why, for those that stayed."""
    # Despite its name, a lease is the one way to make a deletion conditional.
    leases = [f"--force-with-lease=refs/heads/{name}:{tip}" for name, tip in tips.items()]
    try:
        pushed = await project.git.attempt(
            *("push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", *leases),
            *("origin", *(f":refs/heads/{name}" for name in tips)),
            timeout=SECONDS,
            hooks=not is_on(app.settings),  # the user's may protect a branch
        )
    except ProgramTimedOut:
        return dict.fromkeys(tips, f"origin did not answer in {SECONDS} s.")
    rows = (line.split("\t") for line in pushed.text.split("\n") if line.count("\t") == 2)
    said = {spec.partition(":refs/heads/")[2]: (flag, why) for flag, spec, why in rows}
    outcomes = {name: said.get(name, ("!", pushed.complaint)) for name in tips}
    return {
        name: f"The push was refused: {why}"
        for name, (flag, why) in outcomes.items()
        if flag != "-"
    }
