from dalang.base.projects.events import ProjectRemoved
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import PUBLIC_PAGES, PUBLIC_ROUTERS, ROUTERS, PublicPage
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.people.portal import answering, client_routes, grants, routes
from dalang.people.portal.managing import PAGE_PATH
from dalang.people.portal.settings import PortalSettings

FEATURE = Feature(
    SETTINGS.add(PortalSettings),
    ROUTERS.add(routes.router),
    PUBLIC_ROUTERS.add(client_routes.router),
    PUBLIC_PAGES.add(PublicPage(PAGE_PATH, "portal.html")),
    RECONCILERS.add(answering.RECONCILER),
    SUBSCRIBERS.add(on(ProjectRemoved, grants.on_project_removed)),
)
