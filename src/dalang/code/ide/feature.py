from dalang.code.ide import operations, performing, resolving, routes
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.events import RunEnded, RunSettled
from dalang.runs.runs.points import LAUNCH_STEPS, LaunchStep
from dalang.runs.worktrees.events import RemovalRequested

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(performing.RECONCILER),
    LAUNCH_STEPS.add(LaunchStep(resolving.brief)),
    SUBSCRIBERS.add(
        on(RunSettled, resolving.on_settled),
        on(RunEnded, resolving.on_run_ended),
        on(RemovalRequested, operations.on_removal_requested),
    ),
)
