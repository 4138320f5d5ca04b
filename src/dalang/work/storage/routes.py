from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from dalang.core.access import ADMIN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.work.storage import cleaning, inventory, kept
from dalang.work.storage.schemas import (
    Archived,
    ArchiveRequest,
    CleanUp,
    KeptFiles,
    StorageReport,
)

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


@router.get("/kept")
@allow(needs(Capability.TASKS_READ))
async def list_kept_files(
    app: CurrentApp, actor: CurrentActor, task: str | None = None
) -> list[KeptFiles]:
    """What was kept outside git when worktrees went, newest first."""
    return await kept.list_kept(app, actor, task)


@router.get("/kept/{kept_id}/archive", response_class=FileResponse)
@allow(ADMIN)
async def download_kept_files(kept_id: str, app: CurrentApp, actor: CurrentActor) -> FileResponse:
    """The files, as a .tar.gz."""
    file = await kept.pack_for_download(app, actor, kept_id)
    return FileResponse(
        file,
        media_type="application/gzip",
        filename=f"{kept_id}.tar.gz",
        background=BackgroundTask(file.unlink, missing_ok=True),
    )


@router.delete("/kept/{kept_id}", status_code=204)
@allow(needs(Capability.GIT_OPERATE))
async def forget_kept_files(kept_id: str, app: CurrentApp, actor: CurrentActor) -> None:
    """Delete them for good."""
    await kept.forget(app, actor, kept_id)
