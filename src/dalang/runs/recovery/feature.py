from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.runs.recovery import restarting

FEATURE = Feature(RECONCILERS.add(restarting.RECONCILER))
