from dalang.core.app import STARTUP
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.runs.worktrees.events import FilesKept
from dalang.work.storage import cleaning, inventory, kept, routes
from dalang.work.storage.settings import RetentionSettings

FEATURE = Feature(
    SETTINGS.add(RetentionSettings),
    ROUTERS.add(routes.router),
    RECONCILERS.add(cleaning.RETENTION),
    SUBSCRIBERS.add(on(FilesKept, kept.tell)),
    STARTUP.add(inventory.announce_orphans),
)
