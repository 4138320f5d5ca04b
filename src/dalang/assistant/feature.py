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
from dalang.base.accounts.api import UserRemoved
from dalang.core.app import STARTUP
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import AUTHENTICATORS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS

FEATURE = Feature(
    ROUTERS.add(admin_routes.router, routes.router, connection.router),
    AUTHENTICATORS.add(callers.host_user),
    STARTUP.add(chat.end_interrupted, lambda app: app.db.read(service.warn_of_shared_secret)),
    RECONCILERS.add(daily.RECONCILER, centrifugo.RECONCILER),
    SUBSCRIBERS.add(on(DailyRunEnded, daily.on_ended), on(UserRemoved, uploads.remove_with_user)),
)
