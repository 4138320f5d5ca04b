from dalang.connect.metrics import routes
from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS

FEATURE = Feature(ROUTERS.add(routes.router))
