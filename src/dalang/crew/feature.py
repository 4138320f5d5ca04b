from dalang.base.projects.api import ProjectRenamed
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.crew import (
    assignments,
    claims,
    context,
    crew_tasks,
    instructions,
    roster,
    routes,
    supervisor,
    tools,
    wrap_ups,
)
from dalang.crew.blueprint import progress
from dalang.crew.blueprint import routes as blueprint_routes
from dalang.crew.events import MailChanged
from dalang.crew.mail import channel_sync, delivery
from dalang.crew.mail import routes as mail_routes
from dalang.crew.ownership import guard, trespass, triggers
from dalang.crew.ownership import routes as ownership_routes
from dalang.runs.messages.api import MessageChanged
from dalang.runs.runs.api import (
    HOOK_HANDLERS,
    LAUNCH_STEPS,
    RUN_TOOLS,
    TOOL_GUARDS,
    HookHandler,
    LaunchRequested,
    LaunchStep,
    RunEnded,
    RunSettled,
    RunStatusChanged,
)
from dalang.runs.worktrees.api import PRIVATE_PATHS
from dalang.work.checkpoints.api import PAUSE_REQUESTS
from dalang.work.landing.api import LANDING_CHECKS, LandingChanged
from dalang.work.scheduler.api import RESERVATIONS
from dalang.work.tasks.api import OBSTACLES, StageChanged

FEATURE = Feature(
    ROUTERS.add(
        routes.router, mail_routes.router, ownership_routes.router, blueprint_routes.router
    ),
    RECONCILERS.add(
        *(supervisor.TENDING, supervisor.LOOKING_OVER, claims.RECONCILER, progress.RECONCILER),
        *(channel_sync.RECONCILER, channel_sync.CONTEXTS),
        *(triggers.SNAPSHOTS, triggers.FILE, triggers.CHANGES),
    ),
    OBSTACLES.add(assignments.obstacles),
    SUBSCRIBERS.add(
        on(LaunchRequested, crew_tasks.refuse_old_crew_task),
        on(RunEnded, crew_tasks.follow_run_end),
        on(RunSettled, delivery.push_if_free),
        on(RunStatusChanged, delivery.push_if_free),
        on(MessageChanged, delivery.follow_message),
        on(MailChanged, wrap_ups.yield_to_urgent),
        on(LandingChanged, assignments.follow_landing),
        on(StageChanged, assignments.follow_stage),
        on(ProjectRenamed, roster.refuse_rename),
    ),
    LAUNCH_STEPS.add(LaunchStep(instructions.brief)),
    HOOK_HANDLERS.add(HookHandler(wrap_ups.yield_to_escape)),
    RUN_TOOLS.add(*tools.TOOLS),
    TOOL_GUARDS.add(guard.make_guard),
    LANDING_CHECKS.add(trespass.check_landing),
    PAUSE_REQUESTS.add(context.pause_request),
    PRIVATE_PATHS.add(context.FOLDER),
    RESERVATIONS.add(supervisor.reserved_places),
)
