from dalang.connect.github.api import LoginChanged
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.people.tickets import (
    attachments,
    autopilot,
    issue_comments,
    issues,
    public_routes,
    routes,
    task_updates,
)
from dalang.runs.runs.api import LAUNCH_STEPS, LaunchStep
from dalang.work.landing.api import LandingChanged
from dalang.work.tasks.api import StageChanged, TaskChanged, TaskDeleted, TaskFinished, TaskRestored

FEATURE = Feature(
    ROUTERS.add(routes.router, public_routes.router),
    LAUNCH_STEPS.add(LaunchStep(attachments.brief)),
    RECONCILERS.add(issues.RECONCILER, issue_comments.RECONCILER, autopilot.RECONCILER),
    SUBSCRIBERS.add(
        on(LandingChanged, task_updates.on_landing),
        *(
            on(kind, task_updates.on_task_changed)
            for kind in (StageChanged, TaskFinished, TaskDeleted, TaskRestored)
        ),
        on(TaskChanged, issue_comments.on_task_changed),
        on(LoginChanged, issues.on_login_changed),
    ),
)
