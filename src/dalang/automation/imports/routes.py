import asyncio

from dalang.automation.imports import reading, service
from dalang.automation.imports.schemas import ImportOut, NewImport
from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router

router = Router(tags=["tasks"])


@router.post("/projects/{project_id}/import")
@allow(needs(Capability.TASKS_READ, Capability.TASKS_WRITE))
async def import_tasks(
    project_id: str, new: NewImport, app: CurrentApp, actor: CurrentActor
) -> ImportOut:
    """Add every task of a file, or none if a row is refused."""
    actor.require(Capability.TASKS_READ, Capability.TASKS_WRITE)
    parsed = await asyncio.to_thread(reading.read, new.content, new.file)
    transact = app.db.read if new.preview else app.db.write
    return await transact(service.import_tasks, actor, project_id, parsed, new.preview)
