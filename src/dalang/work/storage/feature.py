from dalang.core.app import STARTUP
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.worktrees.api import FilesKept
from dalang.work.storage import cleanup, inventory, kept, routes

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(cleanup.RETENTION),
    SUBSCRIBERS.add(on(FilesKept, kept.tell)),
    STARTUP.add(inventory.announce_orphans),
)
