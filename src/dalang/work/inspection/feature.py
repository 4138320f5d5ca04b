from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs.api import LAUNCH_STEPS, LaunchStep
from dalang.runs.worktrees.api import SAVERS, Saver
from dalang.work.inspection import off_branch, routes, stashes, trespass

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(trespass.RECONCILER, trespass.FOLLOWING),
    LAUNCH_STEPS.add(LaunchStep(trespass.begin_watch)),
    SAVERS.add(
        Saver(stashes.keep_stash), Saver(off_branch.note_head), Saver(off_branch.note_side_branches)
    ),
)
