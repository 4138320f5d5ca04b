from dalang.base.sandbox import service
from dalang.core.access import ADMIN, needs
from dalang.core.actors import Capability
from dalang.core.routing import Router

router = Router(tags=["sandbox"], access=ADMIN)


router.serve(
    "GET /sandbox", service.show, name="get_sandbox", access=needs(Capability.SETTINGS_READ)
)
router.serve(
    "PATCH /sandbox",
    service.change,
    name="change_sandbox",
    description="The allowlist holds at once; the switch, from each program's next start.",
)
