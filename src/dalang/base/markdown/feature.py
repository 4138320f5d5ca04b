from dalang.base.markdown import routes
from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS

FEATURE = Feature(
    ROUTERS.add(routes.router),
)
