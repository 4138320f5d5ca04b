from dalang.core.app import STARTUP
from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS
from dalang.runs.updates import routes, service

FEATURE = Feature(ROUTERS.add(routes.router), STARTUP.add(service.tell_outcome))
