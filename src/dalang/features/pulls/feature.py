from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.features.github.events import LoginChanged
from dalang.features.landing.points import PROPOSERS
from dalang.features.pulls import following, proposing, routes, sending, service
from dalang.features.pulls.settings import PullSettings
from dalang.features.runs.points import PROMPT_CLAUSES
from dalang.features.tasks.events import TaskFinished

FEATURE = Feature(
    SETTINGS.add(PullSettings),
    ROUTERS.add(routes.router),
    PROPOSERS.add(proposing.propose),
    RECONCILERS.add(following.RECONCILER, sending.RECONCILER),
    PROMPT_CLAUSES.add(sending.clauses),
    SUBSCRIBERS.add(
        on(TaskFinished, service.on_finished), on(LoginChanged, proposing.on_login_changed)
    ),
)
