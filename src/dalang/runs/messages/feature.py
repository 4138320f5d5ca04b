from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.messages import delivery, first_prompt, follow_ups, routes, service
from dalang.runs.runs.api import (
    HOOK_HANDLERS,
    OUTSTANDING,
    HookHandler,
    RunAcknowledged,
    RunEnded,
    RunLaunched,
)

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(delivery.RECONCILER, first_prompt.RECONCILER),
    SUBSCRIBERS.add(
        on(RunEnded, service.follow_run_end),
        on(RunLaunched, follow_ups.mark_taken),
        on(RunAcknowledged, follow_ups.mark_taken),
    ),
    HOOK_HANDLERS.add(HookHandler(service.take_acknowledgement)),
    OUTSTANDING.add(service.is_outstanding),
)
