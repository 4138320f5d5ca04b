from dalang.assistant.jobseeker import admin_routes, machine_routes, routes
from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS

FEATURE = Feature(
    ROUTERS.add(
        admin_routes.router, admin_routes.gateway_router, routes.router, machine_routes.router
    ),
)
