from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.features.runs.events import LaunchRequested, RunEnded, RunSettled
from dalang.features.runs.points import FREE_COMMANDS, PROMPT_CLAUSES, RUN_TOOLS
from dalang.features.tasks import briefing, finishing, routes, starting

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(finishing.RECONCILER),
    SUBSCRIBERS.add(
        on(LaunchRequested, starting.refuse_revival),
        on(RunSettled, finishing.on_settled),
        on(RunEnded, finishing.on_run_ended),
    ),
    PROMPT_CLAUSES.add(briefing.clauses),
    FREE_COMMANDS.add(briefing.own_verify),
    RUN_TOOLS.add(*briefing.TOOLS),
)
