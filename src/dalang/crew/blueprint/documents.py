"""The three living documents, as `overview-` has them now."""

import asyncio
from contextlib import suppress

from dalang.base.projects.api import get_project, tip_of
from dalang.core.app import App
from dalang.core.errors import NotFound
from dalang.crew import roster
from dalang.crew.models import OVERVIEW, Phase
from dalang.crew.yaml_files import LARGEST
from dalang.system.git_files import FileContent, read_at, read_in

PATHS = {
    "spec": "docs/crew/spec.md",
    "architecture": "docs/crew/architecture.md",
    "proposal": "docs/crew/proposed-agents.yaml",
}
#: All that `overview-` may write while a crew is being set up.
WRITABLE = {Phase.EXPLORING: [PATHS["spec"]], Phase.DESIGNING: list(PATHS.values())}


async def read(app: App, crew_id: str, name: str) -> FileContent | None:
    """From its worktree while it has one, else from the base branch."""
    overview = await app.db.read(roster.look_up, crew_id, OVERVIEW)
    worktree = overview.crew_task.worktree if overview and overview.crew_task else None
    with suppress(NotFound):
        if worktree and worktree.on_disk:
            return await asyncio.to_thread(read_in, worktree.path(app.home), PATHS[name], LARGEST)
        project = await app.db.read(get_project, crew_id)
        return await read_at(project.git, (await tip_of(project)).commit, PATHS[name], LARGEST)
    return None
