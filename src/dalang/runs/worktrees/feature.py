from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.runs.worktrees import removal, trash

FEATURE = Feature(RECONCILERS.add(removal.RECONCILER, trash.SWEEPER))
