from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import LAUNCH_STEPS, LaunchStep, RunEnded, RunSettled
from dalang.runs.worktrees.api import PRIVATE_PATHS
from dalang.work.checkpoints import instructions, keeping_out, pauses, routes

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(pauses.RECONCILER),
    SUBSCRIBERS.add(on(RunSettled, pauses.on_settled), on(RunEnded, pauses.on_run_ended)),
    LAUNCH_STEPS.add(LaunchStep(instructions.brief)),
    PRIVATE_PATHS.add(*keeping_out.PRIVATE),
)
