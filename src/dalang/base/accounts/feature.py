from dalang.base.accounts import makers, routes, sign_in, tokens
from dalang.base.accounts.events import TokenRevoked, UserChanged, UserRemoved
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import AUTHENTICATORS
from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS

FEATURE = Feature(
    ROUTERS.add(routes.router, routes.public_router),
    AUTHENTICATORS.add(tokens.identify),
    SUBSCRIBERS.add(
        on(UserChanged, makers.tell_what_stopped),
        on(UserRemoved, makers.tell_what_stopped),
        on(UserChanged, makers.tell_of_promoted_tokens),
        on(TokenRevoked, makers.tell_what_a_token_made),
        on(TokenRevoked, sign_in.end_what_a_token_opened),
    ),
)
