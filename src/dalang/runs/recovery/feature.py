from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.runs.recovery import restarting
from dalang.runs.recovery.settings import RecoverySettings

FEATURE = Feature(SETTINGS.add(RecoverySettings), RECONCILERS.add(restarting.RECONCILER))
