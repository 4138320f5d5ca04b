from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.events import RunEnded, RunSettled
from dalang.runs.runs.points import LAUNCH_STEPS, LaunchStep
from dalang.runs.worktrees.points import PRIVATE_PATHS
from dalang.work.checkpoints import briefing, keeping_out, pausing, routes

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(pausing.RECONCILER),
    SUBSCRIBERS.add(on(RunSettled, pausing.on_settled), on(RunEnded, pausing.on_run_ended)),
    LAUNCH_STEPS.add(LaunchStep(briefing.brief)),
    PRIVATE_PATHS.add(*keeping_out.PRIVATE),
)
