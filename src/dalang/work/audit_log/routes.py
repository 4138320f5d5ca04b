from dalang.core.access import ADMIN
from dalang.core.routing import Router
from dalang.work.audit_log import service

router = Router(tags=["accounts"], access=ADMIN)


router.serve(
    "GET /audit-log",
    service.list_entries,
    name="list_audit_log",
    description="What people and tokens did or were refused, newest first.",
)
