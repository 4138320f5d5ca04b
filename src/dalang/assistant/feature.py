from dalang.assistant import (
    admin_routes,
    callers,
    centrifugo,
    chat,
    connection,
    daily,
    routes,
    service,
    uploads,
)
from dalang.assistant.events import DailyRunEnded
from dalang.assistant.settings import AssistantSettings
from dalang.base.accounts.events import UserRemoved
from dalang.core.app import STARTUP
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import (
    BODY_LIMITS,
    OUTSIDE_AUTHENTICATORS,
    PUBLIC_PAGES,
    PUBLIC_ROUTERS,
    ROUTERS,
    BodyLimit,
    PublicPage,
)
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS

_MULTIPART_OVERHEAD = 64 * 1024

FEATURE = Feature(
    SETTINGS.add(AssistantSettings),
    ROUTERS.add(admin_routes.router),
    PUBLIC_ROUTERS.add(routes.router, connection.router),
    # Each user's screen is on a host of its own, and the page is served before we know whose.
    PUBLIC_PAGES.add(
        PublicPage(service.PAGE_PATH, "assistant.html", "connect-src 'self' ws: wss:")
    ),
    BODY_LIMITS.add(
        BodyLimit("/api/v1/upload", uploads.LARGEST_FILE + _MULTIPART_OVERHEAD, uploads.SMALLER)
    ),
    OUTSIDE_AUTHENTICATORS.add(callers.host_user),
    STARTUP.add(chat.end_interrupted, lambda app: app.db.read(service.warn_of_shared_secret)),
    RECONCILERS.add(daily.RECONCILER, centrifugo.RECONCILER),
    SUBSCRIBERS.add(on(DailyRunEnded, daily.on_ended), on(UserRemoved, uploads.remove_with_user)),
)
