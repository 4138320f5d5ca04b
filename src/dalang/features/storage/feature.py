from dalang.core.app import STARTUP
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.features.storage import cleaning, inventory, routes
from dalang.features.storage.settings import RetentionSettings

FEATURE = Feature(
    SETTINGS.add(RetentionSettings),
    ROUTERS.add(routes.router),
    RECONCILERS.add(cleaning.RETENTION),
    STARTUP.add(inventory.announce_orphans),
)
