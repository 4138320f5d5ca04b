from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.features.changelog import routes, writing
from dalang.features.changelog.settings import ChangelogSettings

FEATURE = Feature(
    SETTINGS.add(ChangelogSettings), ROUTERS.add(routes.router), RECONCILERS.add(writing.RECONCILER)
)
