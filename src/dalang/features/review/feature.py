from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.features.review import routes

FEATURE = Feature(ROUTERS.add(routes.router))
