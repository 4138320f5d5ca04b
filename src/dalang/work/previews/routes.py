from dalang.core.access import needs
from dalang.core.actors import Capability
from dalang.core.routing import Router
from dalang.work.previews import service

router = Router(prefix="/tasks/{task_id}/preview", tags=["previews"])


router.serve("GET", service.show_preview, name="get_preview", access=needs(Capability.RUNS_READ))
router.serve(
    "POST /start",
    service.start_preview,
    access=needs(Capability.RUNS_READ, Capability.RUNS_SPAWN),
    status_code=202,
)
router.serve(
    "POST /stop",
    service.stop_preview,
    access=needs(Capability.RUNS_READ, Capability.RUNS_WRITE),
    status_code=202,
)
