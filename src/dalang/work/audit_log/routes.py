from typing import Annotated

from fastapi import Query, Response

from dalang.core.access import ADMIN
from dalang.core.http import CurrentActor, CurrentApp, listed
from dalang.core.routing import Router
from dalang.work.audit_log import service
from dalang.work.audit_log.schemas import AuditEntry, AuditFilter

router = Router(tags=["accounts"], access=ADMIN)


@router.get("/audit-log")
async def list_audit_log(
    wanted: Annotated[AuditFilter, Query()],
    app: CurrentApp,
    actor: CurrentActor,
    response: Response,
) -> list[AuditEntry]:
    """What people and tokens did or were refused, newest first."""
    return listed(response, await app.db.read(service.list_entries, actor, wanted))
