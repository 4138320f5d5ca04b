from dalang.base.projects.api import AGENT_CHECKS, ProjectRemoved, ProjectRenamed
from dalang.core.app import STARTUP, App
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.failures import STEP_FAILURES
from dalang.core.http import AUTHENTICATORS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.runs.runs import (
    agents,
    escapes,
    failures,
    history,
    link_routes,
    oneshot,
    routes,
    service,
    supervisor,
)
from dalang.runs.runs.files import install_scripts
from dalang.runs.worktrees.api import OCCUPANTS


async def _install(app: App) -> None:
    install_scripts(app.home)


FEATURE = Feature(
    STARTUP.add(_install),
    ROUTERS.add(routes.router, link_routes.router),
    AUTHENTICATORS.add(service.identify),
    RECONCILERS.add(
        supervisor.RECONCILER,
        escapes.RECONCILER,
        history.TRANSCRIPTS,
        history.PRINTING,
        oneshot.ABANDONED,
    ),
    SUBSCRIBERS.add(
        on(ProjectRemoved, service.refuse_while_in_use),
        on(ProjectRenamed, service.refuse_while_in_use),
    ),
    STEP_FAILURES.add(failures.show),
    AGENT_CHECKS.add(agents.choose_adapter),
    OCCUPANTS.add(service.occupies),
)
