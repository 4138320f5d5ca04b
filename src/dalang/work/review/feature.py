from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.work.review import agent_review, requests, routes
from dalang.work.tasks.api import TaskFinished

FEATURE = Feature(
    ROUTERS.add(routes.router, routes.project_router),
    RECONCILERS.add(agent_review.RECONCILER),
    SUBSCRIBERS.add(on(TaskFinished, requests.on_finished)),
)
