from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.runs.runs.points import LAUNCH_AMENDMENTS
from dalang.runs.worktrees.points import BEFORE_REMOVAL
from dalang.work.inspection import off_branch, stashes, trespass
from dalang.work.inspection.settings import InspectionSettings

FEATURE = Feature(
    SETTINGS.add(InspectionSettings),
    RECONCILERS.add(trespass.RECONCILER),
    LAUNCH_AMENDMENTS.add(trespass.begin_watch),
    BEFORE_REMOVAL.add(stashes.keep_stash, off_branch.note_head, off_branch.note_side_branches),
)
