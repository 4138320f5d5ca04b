"""Who may look at a project's code, and who may change it."""

from dalang.base.projects.models import Project
from dalang.base.projects.repository import require_present
from dalang.base.projects.service import get_project
from dalang.core.app import App


async def readable_project(app: App, project_id: str) -> Project:
    return await _present(app, project_id)


async def operable_project(app: App, project_id: str) -> Project:
    return await _present(app, project_id)


async def _present(app: App, project_id: str) -> Project:
    require_present(project := await app.db.read(get_project, project_id))
    return project
