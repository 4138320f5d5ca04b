from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.core.sync import SYNCED_KINDS
from dalang.fleet.hosts import commands, hardening, monitor, routes, sessions, shared_hosts
from dalang.runs.runs.api import LAUNCH_STEPS, RUN_TOOLS, LaunchRequested, LaunchStep

FEATURE = Feature(
    ROUTERS.add(routes.router),
    RECONCILERS.add(monitor.RECONCILER, hardening.RECONCILER),
    SUBSCRIBERS.add(on(LaunchRequested, sessions.refuse_second_console)),
    LAUNCH_STEPS.add(LaunchStep(sessions.brief, gate=sessions.check_host)),
    RUN_TOOLS.add(commands.TOOL),
    SYNCED_KINDS.add(shared_hosts.HOSTS),
)
