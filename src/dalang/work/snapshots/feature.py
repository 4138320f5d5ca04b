from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.events import RunActivity, RunEnded
from dalang.runs.runs.points import LAUNCH_STEPS, LaunchStep
from dalang.runs.worktrees.points import SAVERS, Saver
from dalang.work.snapshots import briefing, rewinding, routes, taking, triggers
from dalang.work.tasks.events import TaskFinished

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(taking.REQUESTS, triggers.WATCHING, rewinding.RECONCILER),
    SUBSCRIBERS.add(
        on(RunActivity, triggers.on_activity),
        on(RunEnded, triggers.on_run_ended),
        on(TaskFinished, triggers.on_finished),
    ),
    LAUNCH_STEPS.add(LaunchStep(briefing.brief)),
    SAVERS.add(Saver(taking.before_removal, rewinding.after_rebuild, taking.last_copy)),
)
