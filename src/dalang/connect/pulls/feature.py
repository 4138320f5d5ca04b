from dalang.connect.github.events import LoginChanged
from dalang.connect.pulls import following, proposing, routes, sending, service
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.points import LAUNCH_STEPS, LaunchStep
from dalang.work.landing.points import PROPOSERS
from dalang.work.tasks.events import TaskFinished

FEATURE = Feature(
    ROUTERS.add(routes.router),
    PROPOSERS.add(proposing.propose),
    RECONCILERS.add(following.RECONCILER, sending.RECONCILER),
    LAUNCH_STEPS.add(LaunchStep(sending.brief)),
    SUBSCRIBERS.add(
        on(TaskFinished, service.on_finished), on(LoginChanged, proposing.on_login_changed)
    ),
)
