from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.runs.runs.points import HOOK_HANDLERS, LAUNCH_AMENDMENTS, RUN_TOOLS, TOOL_GUARDS
from dalang.work.subagents import casting, guard, isolation, metrics, routes

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(isolation.RECONCILER),
    LAUNCH_AMENDMENTS.add(casting.amend),
    TOOL_GUARDS.add(guard.make_guard),
    HOOK_HANDLERS.add(metrics.follow_hook),
    RUN_TOOLS.add(metrics.TOOL),
)
