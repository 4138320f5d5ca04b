from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.server.areas import routes

FEATURE = Feature(ROUTERS.add(routes.router))
