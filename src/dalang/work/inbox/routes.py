from dalang.core.access import allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.work.inbox import service
from dalang.work.inbox.schemas import InboxEntry

router = Router(tags=["autopilot"])


@router.get("/inbox")
@allow(needs(Capability.TASKS_READ, Capability.RUNS_READ))
async def list_inbox(
    app: CurrentApp, actor: CurrentActor, project: str | None = None
) -> list[InboxEntry]:
    """All that waits for a person on this machine, oldest first."""
    return await app.db.read(service.list_inbox, actor, project)
