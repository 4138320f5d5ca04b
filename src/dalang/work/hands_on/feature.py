from dalang.base.projects.api import ProjectRemoved
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import LAUNCH_STEPS, LaunchStep
from dalang.runs.worktrees.api import RemovalRequested
from dalang.work.hands_on import adoption, routes, shells, tryouts
from dalang.work.landing.api import LandingChanged

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(tryouts.RECONCILER),
    LAUNCH_STEPS.add(LaunchStep(adoption.brief)),
    SUBSCRIBERS.add(
        on(RemovalRequested, shells.close_before_removal),
        on(LandingChanged, tryouts.undo_before_landing),
        on(ProjectRemoved, tryouts.on_project_removed),
    ),
)
