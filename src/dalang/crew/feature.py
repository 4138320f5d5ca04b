from dalang.base.projects.events import ProjectRenamed
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.crew import (
    assigning,
    briefing,
    claims,
    context,
    roster,
    routes,
    stints,
    tending,
    tools,
    wrapping,
)
from dalang.crew.blueprint import progress
from dalang.crew.blueprint import routes as blueprint_routes
from dalang.crew.events import MailChanged
from dalang.crew.mail import filing, pushing
from dalang.crew.mail import routes as mail_routes
from dalang.crew.ownership import following, guard, trespass
from dalang.crew.ownership import routes as ownership_routes
from dalang.runs.messages.events import MessageChanged
from dalang.runs.runs.events import LaunchRequested, RunEnded, RunSettled, RunStatusChanged
from dalang.runs.runs.points import (
    HOOK_HANDLERS,
    LAUNCH_STEPS,
    RUN_TOOLS,
    TOOL_GUARDS,
    HookHandler,
    LaunchStep,
)
from dalang.runs.worktrees.points import PRIVATE_PATHS
from dalang.work.checkpoints.points import PAUSE_REQUESTS
from dalang.work.landing.events import LandingChanged
from dalang.work.landing.points import LANDING_CHECKS
from dalang.work.scheduler.points import RESERVATIONS
from dalang.work.tasks.events import StageChanged
from dalang.work.tasks.points import OBSTACLES

FEATURE = Feature(
    ROUTERS.add(
        routes.router, mail_routes.router, ownership_routes.router, blueprint_routes.router
    ),
    RECONCILERS.add(
        *(tending.TENDING, tending.LOOKING_OVER, claims.RECONCILER, progress.RECONCILER),
        *(filing.RECONCILER, filing.CONTEXTS),
        *(following.SNAPSHOTS, following.FILE, following.CHANGES),
    ),
    OBSTACLES.add(assigning.obstacles),
    SUBSCRIBERS.add(
        on(LaunchRequested, stints.refuse_old_stint),
        on(RunEnded, stints.follow_run_end),
        on(RunSettled, pushing.push_if_free),
        on(RunStatusChanged, pushing.push_if_free),
        on(MessageChanged, pushing.follow_message),
        on(MailChanged, wrapping.yield_to_urgent),
        on(LandingChanged, assigning.follow_landing),
        on(StageChanged, assigning.follow_stage),
        on(ProjectRenamed, roster.refuse_rename),
    ),
    LAUNCH_STEPS.add(LaunchStep(briefing.brief)),
    HOOK_HANDLERS.add(HookHandler(wrapping.yield_to_escape)),
    RUN_TOOLS.add(*tools.TOOLS),
    TOOL_GUARDS.add(guard.make_guard),
    LANDING_CHECKS.add(trespass.check_landing),
    PAUSE_REQUESTS.add(context.pause_request),
    PRIVATE_PATHS.add(context.FOLDER),
    RESERVATIONS.add(tending.reserved_places),
)
