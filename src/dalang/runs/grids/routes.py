from dalang.core.access import ADMIN
from dalang.core.routing import Router
from dalang.runs.grids import service

router = Router(prefix="/grids", tags=["grids"], access=ADMIN)


router.serve("GET", service.read_grids, name="get_grids")
router.serve(
    "PUT",
    service.save_grids,
    description="Replaces them all. A stale revision is refused with 409.",
)
