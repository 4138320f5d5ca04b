from dalang.base.sandbox import service
from dalang.base.sandbox.schemas import SandboxChange, SandboxOut
from dalang.core.access import ADMIN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router

router = Router(tags=["sandbox"], access=ADMIN)


@router.get("/sandbox")
@allow(needs(Capability.SETTINGS_READ))
async def get_sandbox(app: CurrentApp, actor: CurrentActor) -> SandboxOut:
    return await service.show(app, actor)


@router.patch("/sandbox")
async def change_sandbox(change: SandboxChange, app: CurrentApp, actor: CurrentActor) -> SandboxOut:
    """The allowlist holds at once; the switch, from each program's next start."""
    return await service.change(app, actor, change)
