from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.messages import delivery, first_prompt, routes, service
from dalang.runs.runs.api import HOOK_HANDLERS, OUTSTANDING, HookHandler, RunEnded

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(delivery.RECONCILER, first_prompt.RECONCILER),
    SUBSCRIBERS.add(on(RunEnded, service.follow_run_end)),
    HOOK_HANDLERS.add(HookHandler(service.take_acknowledgement)),
    OUTSTANDING.add(service.is_outstanding),
)
