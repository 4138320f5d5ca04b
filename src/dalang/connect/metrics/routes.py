from fastapi.responses import PlainTextResponse

from dalang.core.access import needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentApp
from dalang.core.routing import Router

router = Router(tags=["server"], root="", access=needs(Capability.METRICS_READ))


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(app: CurrentApp) -> PlainTextResponse:
    """In Prometheus's text format."""
    from dalang.connect.metrics.exporter import CONTENT_TYPE, Exporter

    return PlainTextResponse(await app.resource(Exporter).scrape(), media_type=CONTENT_TYPE)
