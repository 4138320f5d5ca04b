from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS
from dalang.fleet.machines.api import WHILE_CONNECTED, MachineRevoked, MembershipChanged
from dalang.fleet.relay import grants, listener, presence, reports, routes, server_logs

FEATURE = Feature(
    ROUTERS.add(routes.router, routes.remote),
    SUBSCRIBERS.add(
        on(MachineRevoked, grants.follow_revocation), on(MembershipChanged, grants.follow_leaving)
    ),
    WHILE_CONNECTED.add(listener.listen, reports.send, presence.hear, server_logs.collect),
)
