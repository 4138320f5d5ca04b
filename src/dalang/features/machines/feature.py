from dalang.core.app import STARTUP
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.http import ROUTERS
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.sync import SYNCED_KINDS
from dalang.features.machines import invitations, joining, routes
from dalang.features.machines.events import LandedElsewhere
from dalang.features.machines.kinds.projects import PROJECTS, refuse_rename
from dalang.features.machines.kinds.subagents import SUBAGENTS
from dalang.features.machines.kinds.tasks import TASKS
from dalang.features.machines.kinds.team import CARDS, MEMBERS
from dalang.features.machines.kinds.tickets import TICKETS, report_fixes
from dalang.features.machines.work.feature import CONTRIBUTIONS
from dalang.features.projects.events import ProjectRenamed

FEATURE = Feature(
    ROUTERS.add(routes.router),
    STARTUP.add(joining.at_boot),
    RECONCILERS.add(invitations.FOLLOW_MAKERS),
    SYNCED_KINDS.add(PROJECTS, MEMBERS, TASKS, CARDS, TICKETS, SUBAGENTS),
    SUBSCRIBERS.add(on(LandedElsewhere, report_fixes), on(ProjectRenamed, refuse_rename)),
    *CONTRIBUTIONS,
)
