"""Working on a pull request that somebody has opened already."""

from dalang.base.projects.api import get_project
from dalang.base.prompts.api import storable
from dalang.connect.github.api import connect, repository_of
from dalang.connect.pulls.schemas import PullBranch
from dalang.core.app import App
from dalang.core.errors import Conflict


async def find_branch(app: App, project: str, number: int) -> PullBranch:
    repository = await repository_of(app, await app.db.read(get_project, project))
    pull = await connect(app).get(f"/repos/{repository.owner}/{repository.name}/pulls/{number}")
    if pull["state"] != "open":
        raise Conflict(f"Pull request #{number} is not open, so new commits would not reach it.")
    if (pull["head"]["repo"] or {}).get("id") != pull["base"]["repo"]["id"]:
        raise Conflict(
            f"Pull request #{number} comes from a fork, and Dalang pushes only to origin. Make a "
            f"branch of it with `git fetch origin pull/{number}/head:pr-{number}`, and use that."
        )
    return PullBranch(title=storable(pull["title"]), branch=f"origin/{pull['head']['ref']}")
