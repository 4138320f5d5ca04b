from dalang.base.sandbox import refusals, routes, service
from dalang.base.sandbox.settings import SandboxSettings
from dalang.core.app import BOOT_GATES, STARTUP
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS

FEATURE = Feature(
    SETTINGS.add(SandboxSettings),
    BOOT_GATES.add(service.require_for_production),
    STARTUP.add(service.at_boot),
    ROUTERS.add(routes.router),
    RECONCILERS.add(refusals.RECONCILER),
)
