from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import LAUNCH_STEPS, LaunchStep, RunEnded
from dalang.work.landing.api import LandingChanged
from dalang.work.repairs import dispatch, routes, service
from dalang.work.scheduler.api import RESERVATIONS
from dalang.work.tasks.api import TaskFinished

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
