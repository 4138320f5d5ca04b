from dalang.core.access import by_method
from dalang.core.actors import Capability
from dalang.core.routing import Router
from dalang.work.inspection import lost_refs

router = Router(
    prefix="/storage/refs",
    tags=["storage"],
    access=by_method(Capability.TASKS_READ, Capability.GIT_OPERATE),
)

router.serve(
    "GET",
    lost_refs.list_lost_refs,
    description="Your branches, tags and stash entries that went during a run, newest first.",
)
router.serve("POST /{lost_id}/restore", lost_refs.restore, name="restore_lost_ref")
router.serve(
    "POST /{lost_id}/dismiss",
    lost_refs.dismiss,
    name="dismiss_lost_ref",
    status_code=204,
    description="Take it out of the inbox. It can be restored for `retention.kept_days` more.",
)
