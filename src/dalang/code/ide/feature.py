from dalang.code.ide import conflict_runs, operation_runner, operations, routes
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import LAUNCH_STEPS, LaunchStep, RunEnded, RunSettled
from dalang.runs.worktrees.api import RemovalRequested

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(operation_runner.RECONCILER),
    LAUNCH_STEPS.add(LaunchStep(conflict_runs.brief)),
    SUBSCRIBERS.add(
        on(RunSettled, conflict_runs.on_settled),
        on(RunEnded, conflict_runs.on_run_ended),
        on(RemovalRequested, operations.on_removal_requested),
    ),
)
