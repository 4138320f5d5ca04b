from fastapi import Depends

from dalang.assistant.envelope import GatewayRouter
from dalang.assistant.jobseeker.settings import is_on
from dalang.core.access import Access
from dalang.core.errors import NotFound
from dalang.core.http import CurrentApp
from dalang.core.routing import Origin


async def _while_on(app: CurrentApp) -> None:
    if not is_on(app.settings):
        raise NotFound("The job-seeker service is turned off.", code="jobseeker_disabled")


def service_router(
    prefix: str, access: Access, origin: Origin, root: str = "/api"
) -> GatewayRouter:
    """Its routes are gone while the service is off."""
    router = GatewayRouter(
        tags=["jobseeker"], prefix=prefix, root=root, access=access, origin=origin
    )
    router.dependencies.append(Depends(_while_on))
    return router
