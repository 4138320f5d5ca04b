from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.settings import SETTINGS
from dalang.features.areas import routes
from dalang.features.areas.settings import PageSettings

FEATURE = Feature(SETTINGS.add(PageSettings), ROUTERS.add(routes.router))
