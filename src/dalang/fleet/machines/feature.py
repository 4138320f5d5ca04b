from dalang.base.projects.api import ProjectRenamed
from dalang.core.app import STARTUP
from dalang.core.events import SUBSCRIBERS, on
from dalang.core.plugins import Feature
from dalang.core.reconcile import RECONCILERS
from dalang.core.routing import ROUTERS
from dalang.core.sync import SYNCED_KINDS
from dalang.fleet.machines import invitations, membership, routes, terms
from dalang.fleet.machines.events import LandedElsewhere, MachineRevoked
from dalang.fleet.machines.kinds.projects import PROJECTS, refuse_rename
from dalang.fleet.machines.kinds.subagents import SUBAGENTS
from dalang.fleet.machines.kinds.tasks import TASKS
from dalang.fleet.machines.kinds.team import CARDS, MEMBERS
from dalang.fleet.machines.kinds.tickets import TICKETS, report_fixes
from dalang.fleet.machines.work.feature import CONTRIBUTIONS

FEATURE = Feature(
    ROUTERS.add(routes.router),
    STARTUP.add(membership.at_boot),
    RECONCILERS.add(invitations.FOLLOW_MAKERS),
    SYNCED_KINDS.add(PROJECTS, MEMBERS, TASKS, CARDS, TICKETS, SUBAGENTS),
    SUBSCRIBERS.add(
        on(LandedElsewhere, lambda uow, event: report_fixes(uow, event.project_id, event.task_id)),
        on(MachineRevoked, terms.follow_revocation),
        on(ProjectRenamed, refuse_rename),
    ),
    *CONTRIBUTIONS,
)
