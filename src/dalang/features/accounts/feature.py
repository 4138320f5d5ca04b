from dalang.core.http import AUTHENTICATORS, PUBLIC_ROUTERS, ROUTERS
from dalang.core.plugins import Feature
from dalang.features.accounts import routes, tokens

FEATURE = Feature(
    ROUTERS.add(routes.router),
    PUBLIC_ROUTERS.add(routes.public_router),
    AUTHENTICATORS.add(tokens.authenticate),
)
