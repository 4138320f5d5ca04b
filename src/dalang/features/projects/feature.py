from dalang.core.app import STARTUP
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.features.projects import routes
from dalang.system.git import outlast_orphans

FEATURE = Feature(ROUTERS.add(routes.router), STARTUP.add(lambda app: outlast_orphans()))
