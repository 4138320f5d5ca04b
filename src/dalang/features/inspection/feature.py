from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.features.inspection import off_branch, stashes, trespass
from dalang.features.inspection.settings import InspectionSettings
from dalang.features.runs.points import LAUNCH_AMENDMENTS
from dalang.features.worktrees.points import BEFORE_REMOVAL

FEATURE = Feature(
    SETTINGS.add(InspectionSettings),
    RECONCILERS.add(trespass.RECONCILER),
    LAUNCH_AMENDMENTS.add(trespass.begin_watch),
    BEFORE_REMOVAL.add(stashes.keep_stash, off_branch.note_head, off_branch.note_side_branches),
)
