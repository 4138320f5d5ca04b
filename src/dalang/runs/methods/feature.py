from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.runs.methods import routes

FEATURE = Feature(ROUTERS.add(routes.router))
