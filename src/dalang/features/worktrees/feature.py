from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.features.worktrees import removal, trash

FEATURE = Feature(RECONCILERS.add(removal.RECONCILER, trash.SWEEPER))
