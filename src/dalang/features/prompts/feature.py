from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.features.prompts import routes

FEATURE = Feature(ROUTERS.add(routes.router))
