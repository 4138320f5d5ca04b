from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.events import RunEnded
from dalang.runs.runs.points import LAUNCH_STEPS, LaunchStep
from dalang.work.landing.events import LandingChanged
from dalang.work.repairs import dispatch, routes, service
from dalang.work.scheduler.points import RESERVATIONS
from dalang.work.tasks.events import TaskFinished

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(dispatch.RECONCILER),
    LAUNCH_STEPS.add(LaunchStep(dispatch.brief)),
    RESERVATIONS.add(dispatch.reserved_places),
    SUBSCRIBERS.add(
        on(LandingChanged, service.on_landing_changed),
        on(TaskFinished, service.on_finished),
        on(RunEnded, service.on_run_ended),
    ),
)
