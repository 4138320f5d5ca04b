from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS
from dalang.runs.grids import routes

FEATURE = Feature(ROUTERS.add(routes.router))
