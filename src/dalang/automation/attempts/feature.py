from dalang.automation.attempts import comparison, routes, service
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import LaunchRequested, RunStatusChanged
from dalang.work.landing.api import LandingChanged
from dalang.work.tasks.api import OBSTACLES, FinishFailed, StageChanged, TaskDeleted, TaskFinished

_NEWS_OF_AN_ATTEMPT = (RunStatusChanged, StageChanged, TaskFinished, FinishFailed, TaskDeleted)

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(comparison.RECONCILER),
    OBSTACLES.add(service.obstacles),
    SUBSCRIBERS.add(
        *(on(kind, service.follow_attempt) for kind in _NEWS_OF_AN_ATTEMPT),
        on(LandingChanged, service.follow_landing),
        on(StageChanged, service.follow_task),
        on(TaskDeleted, service.follow_task),
        on(LaunchRequested, service.refuse_own_run),
    ),
)
