from dalang.base.projects.api import ProjectRenamed
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.messages.api import HOLDS
from dalang.runs.runs.api import (
    HOOK_HANDLERS,
    HookHandler,
    LaunchRequested,
    OneShotFinished,
    RunEnded,
)
from dalang.work.scheduler.api import START_HOLDS, StartHold
from dalang.work.tasks.api import OBSTACLES
from dalang.work.usage import (
    allowances,
    brakes,
    budgets,
    ledger,
    limits,
    prices,
    routes,
    transcripts,
)

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(*(part.RECONCILER for part in (transcripts, prices, limits, budgets, brakes))),
    SUBSCRIBERS.add(
        on(OneShotFinished, ledger.count_one_shot),
        on(LaunchRequested, budgets.refuse_start),
        on(LaunchRequested, brakes.follow_launch),
        on(LaunchRequested, limits.follow_launch),
        on(RunEnded, brakes.follow_run_end),
        on(RunEnded, limits.follow_run_end),
        on(ProjectRenamed, budgets.follow_rename),
    ),
    HOOK_HANDLERS.add(
        HookHandler(ledger.note_transcript),
        HookHandler(limits.follow_hook),
        HookHandler(brakes.watch_for_loop),
    ),
    HOLDS.add(allowances.hold_messages),
    START_HOLDS.add(StartHold(project=budgets.hold_project, agents=allowances.holds)),
    OBSTACLES.add(budgets.obstacles),
)
