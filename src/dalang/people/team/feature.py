from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.people.team import routes

FEATURE = Feature(ROUTERS.add(routes.router))
