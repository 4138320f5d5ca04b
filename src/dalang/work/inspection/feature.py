from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.runs.runs.api import LAUNCH_STEPS, LaunchStep
from dalang.runs.worktrees.api import SAVERS, Saver
from dalang.work.inspection import off_branch, stashes, trespass

FEATURE = Feature(
    RECONCILERS.add(trespass.RECONCILER),
    LAUNCH_STEPS.add(LaunchStep(trespass.begin_watch)),
    SAVERS.add(
        Saver(stashes.keep_stash), Saver(off_branch.note_head), Saver(off_branch.note_side_branches)
    ),
)
