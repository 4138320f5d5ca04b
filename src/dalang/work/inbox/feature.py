from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.work.inbox import routes

FEATURE = Feature(ROUTERS.add(routes.router))
