from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import (
    HOOK_HANDLERS,
    LAUNCH_STEPS,
    RUN_TOOLS,
    TOOL_GUARDS,
    HookHandler,
    LaunchStep,
)
from dalang.work.subagents import assignment, guard, isolation, metrics, routes

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(isolation.RECONCILER),
    LAUNCH_STEPS.add(LaunchStep(assignment.add_subagents)),
    TOOL_GUARDS.add(guard.make_guard),
    HOOK_HANDLERS.add(HookHandler(metrics.follow_hook)),
    RUN_TOOLS.add(metrics.TOOL),
)
