from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS
from dalang.work.audit_log import routes

FEATURE = Feature(ROUTERS.add(routes.router))
