import asyncio

from dalang.automation.imports import formats, service
from dalang.automation.imports.schemas import LARGEST_FILE, ImportOut, NewImport
from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import BodyLimit, Router

router = Router(tags=["tasks"])


@router.post("/projects/{project_id}/import")
@allow(needs(Capability.TASKS_READ, Capability.TASKS_WRITE))
@BodyLimit(6 * LARGEST_FILE)  # JSON may spell a character with six
async def import_tasks(
    project_id: str, new: NewImport, app: CurrentApp, actor: CurrentActor
) -> ImportOut:
    """Add every task of a file, or none if a row is refused."""
    parsed = await asyncio.to_thread(formats.read, new.content, new.file)
    transact = app.db.read if new.preview else app.db.write
    return await transact(service.import_tasks, actor, project_id, parsed, new.preview)
