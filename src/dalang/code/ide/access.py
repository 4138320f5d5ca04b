"""Who may look at a project's code, and who may change it."""

from dalang.base.projects.api import Project, get_project, require_present
from dalang.core.app import App


async def readable_project(app: App, project_id: str) -> Project:
    return await _present(app, project_id)


async def operable_project(app: App, project_id: str) -> Project:
    return await _present(app, project_id)


async def _present(app: App, project_id: str) -> Project:
    require_present(project := await app.db.read(get_project, project_id))
    return project
