from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.features.landing.events import LandingChanged
from dalang.features.repairs import routes, sending, service
from dalang.features.repairs.settings import ConflictRunSettings
from dalang.features.runs.events import RunEnded
from dalang.features.runs.points import PROMPT_CLAUSES
from dalang.features.scheduler.points import RESERVATIONS
from dalang.features.tasks.events import TaskFinished

FEATURE = Feature(
    SETTINGS.add(ConflictRunSettings),
    ROUTERS.add(routes.router),
    RECONCILERS.add(sending.RECONCILER),
    PROMPT_CLAUSES.add(sending.clauses),
    RESERVATIONS.add(sending.reserved_places),
    SUBSCRIBERS.add(
        on(LandingChanged, service.on_landing_changed),
        on(TaskFinished, service.on_finished),
        on(RunEnded, service.on_run_ended),
    ),
)
