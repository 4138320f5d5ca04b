from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.features.checkpoints import briefing, keeping_out, pausing, routes
from dalang.features.checkpoints.settings import CheckpointSettings
from dalang.features.landing.points import SOURCE_FILTERS
from dalang.features.runs.events import RunEnded, RunSettled
from dalang.features.runs.points import PROMPT_CLAUSES
from dalang.features.worktrees.points import PRIVATE_PATHS

FEATURE = Feature(
    SETTINGS.add(CheckpointSettings),
    ROUTERS.add(routes.router),
    RECONCILERS.add(pausing.RECONCILER),
    SUBSCRIBERS.add(on(RunSettled, pausing.on_settled), on(RunEnded, pausing.on_run_ended)),
    PROMPT_CLAUSES.add(briefing.clauses),
    PRIVATE_PATHS.add(*keeping_out.PRIVATE),
    SOURCE_FILTERS.add(keeping_out.without_checkpoints),
)
