from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import LAUNCH_STEPS, LaunchStep, RunActivity, RunEnded
from dalang.runs.worktrees.api import SAVERS, Saver
from dalang.work.snapshots import capture, instructions, rewinds, routes, triggers
from dalang.work.tasks.api import TaskFinished

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(capture.REQUESTS, triggers.WATCHING, rewinds.RECONCILER),
    SUBSCRIBERS.add(
        on(RunActivity, triggers.on_activity),
        on(RunEnded, triggers.on_run_ended),
        on(TaskFinished, triggers.on_finished),
    ),
    LAUNCH_STEPS.add(LaunchStep(instructions.brief)),
    SAVERS.add(Saver(capture.before_removal, rewinds.after_rebuild, capture.last_copy)),
)
