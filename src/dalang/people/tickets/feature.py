from dalang.connect.github.events import LoginChanged
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import (
    BODY_LIMITS,
    PUBLIC_ONLY_ROUTERS,
    PUBLIC_PAGES,
    ROUTERS,
    BodyLimit,
    PublicPage,
)
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.settings import SETTINGS
from dalang.people.tickets import (
    attachments,
    drawing,
    following,
    issues,
    public_routes,
    reporting,
    routes,
)
from dalang.people.tickets.desks import PAGE_PATH
from dalang.people.tickets.settings import TicketSettings
from dalang.runs.runs.points import LAUNCH_STEPS, LaunchStep
from dalang.work.landing.events import LandingChanged
from dalang.work.tasks.events import StageChanged, TaskDeleted, TaskFinished, TaskRestored

_LARGEST_TICKET = attachments.MOST_BYTES + 2 * public_routes.LARGEST_FIELD

FEATURE = Feature(
    SETTINGS.add(TicketSettings),
    ROUTERS.add(routes.router),
    PUBLIC_ONLY_ROUTERS.add(public_routes.router),
    PUBLIC_PAGES.add(PublicPage(PAGE_PATH, "help.html", public_only=True)),
    BODY_LIMITS.add(
        BodyLimit("/api/help/projects/[^/]+/tickets", _LARGEST_TICKET, attachments.SMALLER)
    ),
    LAUNCH_STEPS.add(LaunchStep(attachments.brief)),
    RECONCILERS.add(issues.RECONCILER, reporting.RECONCILER, drawing.RECONCILER),
    SUBSCRIBERS.add(
        on(LandingChanged, following.on_landing),
        *(
            on(kind, following.on_task_changed)
            for kind in (StageChanged, TaskFinished, TaskDeleted, TaskRestored)
        ),
        on(LoginChanged, issues.on_login_changed),
    ),
)
