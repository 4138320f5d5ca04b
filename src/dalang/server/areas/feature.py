from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.settings import SETTINGS
from dalang.server.areas import routes
from dalang.server.areas.settings import PageSettings

FEATURE = Feature(SETTINGS.add(PageSettings), ROUTERS.add(routes.router))
