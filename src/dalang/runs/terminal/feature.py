from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.runs.terminal import routes

FEATURE = Feature(
    ROUTERS.add(routes.router),
)
