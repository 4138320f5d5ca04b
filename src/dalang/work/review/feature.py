from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.work.landing.api import LANDING_HOLDS
from dalang.work.review import agent_review, landing_hold, requests, routes
from dalang.work.review.events import AgentReviewChanged, CommentChanged, ReviewSent
from dalang.work.tasks.api import TaskFinished

FEATURE = Feature(
    ROUTERS.add(routes.router, routes.project_router),
    RECONCILERS.add(agent_review.RECONCILER),
    SUBSCRIBERS.add(
        on(TaskFinished, requests.on_finished),
        on(AgentReviewChanged, landing_hold.on_change),
        on(CommentChanged, landing_hold.on_change),
        on(ReviewSent, landing_hold.on_change),
    ),
    LANDING_HOLDS.add(landing_hold.hold),
)
