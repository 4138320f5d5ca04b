from dalang.code.changelog import routes, writing
from dalang.code.changelog.settings import ChangelogSettings
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS

FEATURE = Feature(
    SETTINGS.add(ChangelogSettings), ROUTERS.add(routes.router), RECONCILERS.add(writing.RECONCILER)
)
