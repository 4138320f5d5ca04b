from dalang.core.http import AUTHENTICATORS, PUBLIC_ROUTERS, ROUTERS
from dalang.core.plugins import Feature
from dalang.core.settings import SETTINGS
from dalang.features.accounts import routes, tokens
from dalang.features.accounts.settings import TokenSettings

FEATURE = Feature(
    SETTINGS.add(TokenSettings),
    ROUTERS.add(routes.router),
    PUBLIC_ROUTERS.add(routes.public_router),
    AUTHENTICATORS.add(tokens.authenticate),
)
