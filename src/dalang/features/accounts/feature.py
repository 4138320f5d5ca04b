from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import AUTHENTICATORS, PUBLIC_ROUTERS, ROUTERS
from dalang.core.plugins import Feature
from dalang.core.settings import SETTINGS
from dalang.features.accounts import routes, tokens
from dalang.features.accounts.events import UserChanged, UserRemoved
from dalang.features.accounts.makers import tell_what_stopped
from dalang.features.accounts.settings import TokenSettings

FEATURE = Feature(
    SETTINGS.add(TokenSettings),
    ROUTERS.add(routes.router),
    PUBLIC_ROUTERS.add(routes.public_router),
    AUTHENTICATORS.add(tokens.authenticate),
    SUBSCRIBERS.add(on(UserChanged, tell_what_stopped), on(UserRemoved, tell_what_stopped)),
)
