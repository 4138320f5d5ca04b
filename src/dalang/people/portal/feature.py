from dalang.base.projects.api import ProjectRemoved
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.people.portal import client_routes, grants, responder, routes

FEATURE = Feature(
    ROUTERS.add(routes.router, client_routes.router),
    RECONCILERS.add(responder.RECONCILER),
    SUBSCRIBERS.add(on(ProjectRemoved, grants.on_project_removed)),
)
