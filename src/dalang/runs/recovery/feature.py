from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.runs.recovery import restarts

FEATURE = Feature(RECONCILERS.add(restarts.RECONCILER))
