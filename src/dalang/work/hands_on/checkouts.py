"""Which of the user's checkouts a request is about."""

from pathlib import Path

from dalang.base.projects.api import Project, own_checkouts, require_present
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput
from dalang.system.git_snapshot import own_dir
from dalang.system.git_status import unfinished_operation


async def chosen_checkout(app: App, project: Project, typed: str | None) -> Path:
    require_present(project)
    if not (own := await own_checkouts(app.home, project)):
        raise Conflict(f"{project.path} has no checkout. Make one with `git worktree add`.")
    checkout = Path(typed).resolve() if typed else own[0]
    if checkout not in own:
        raise InvalidInput(f"{typed} is none of your checkouts of {project.id}. Use {own[0]}.")
    if operation := unfinished_operation(own_dir(checkout)):
        raise Conflict(f"A {operation} is in progress in {checkout}. Finish or abort it.")
    return checkout
