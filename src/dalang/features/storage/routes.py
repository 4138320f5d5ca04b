from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.features.storage import cleaning, inventory
from dalang.features.storage.schemas import Archived, ArchiveRequest, CleanUp, StorageReport

router = Router(prefix="/storage", tags=["storage"])


@router.get("")
@allow(needs(Capability.TASKS_READ))
async def get_storage(app: CurrentApp, actor: CurrentActor) -> StorageReport:
    return await inventory.report(app, actor)


@router.post("/clean", status_code=202)
@allow(needs(Capability.GIT_OPERATE))
async def clean_storage(app: CurrentApp, actor: CurrentActor) -> CleanUp:
    return await cleaning.clean_up(app, actor)


@router.post("/archive")
@allow(needs(Capability.GIT_OPERATE))
async def archive_folder(which: ArchiveRequest, app: CurrentApp, actor: CurrentActor) -> Archived:
    return await cleaning.archive(app, actor, which.path)
