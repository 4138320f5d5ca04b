from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS
from dalang.runs.terminal import routes

FEATURE = Feature(
    ROUTERS.add(routes.router),
)
