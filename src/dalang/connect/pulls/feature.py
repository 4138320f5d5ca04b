from dalang.connect.github.api import LoginChanged
from dalang.connect.pulls import feedback, poller, proposal, routes, service
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import LAUNCH_STEPS, LaunchStep
from dalang.work.landing.api import PROPOSERS
from dalang.work.tasks.api import TaskFinished

FEATURE = Feature(
    ROUTERS.add(routes.router),
    PROPOSERS.add(proposal.propose),
    RECONCILERS.add(poller.RECONCILER, feedback.RECONCILER),
    LAUNCH_STEPS.add(LaunchStep(feedback.brief)),
    SUBSCRIBERS.add(
        on(TaskFinished, service.on_finished), on(LoginChanged, proposal.on_login_changed)
    ),
)
