from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS
from dalang.server import agent_routes, event_routes, status_routes

FEATURE = Feature(ROUTERS.add(status_routes.router, event_routes.router, agent_routes.router))
