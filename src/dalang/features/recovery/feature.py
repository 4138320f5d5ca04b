from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.features.recovery import restarting
from dalang.features.recovery.settings import RecoverySettings

FEATURE = Feature(SETTINGS.add(RecoverySettings), RECONCILERS.add(restarting.RECONCILER))
