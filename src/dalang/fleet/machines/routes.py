from dalang.core.access import ADMIN, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.fleet.machines import invitations, membership, subjects, terms, views
from dalang.fleet.machines.schemas import (
    HubPermissions,
    HubStatus,
    MachineName,
    MachineTerms,
    NewHub,
)
from dalang.fleet.machines.work import moves

router = Router(tags=["machines"], access=ADMIN)


router.serve("GET /hub", views.status, name="get_hub", access=needs(Capability.SETTINGS_READ))


@router.post("/hub")
async def start_hub(app: CurrentApp, actor: CurrentActor, new: NewHub | None = None) -> HubStatus:
    """Runs a hub on this machine, and replies when it is ready."""
    return await membership.start_hub(app, actor, new or NewHub())


router.serve(
    "POST /hub/join",
    membership.join,
    name="join_hub",
    description="Replies when this machine has the hub's backlog.",
)
router.serve("POST /hub/cluster", membership.use_cluster)


@router.get("/hub/permissions")
async def get_hub_permissions(machine: MachineName) -> HubPermissions:
    """For that machine's user in a cluster of your own."""
    return HubPermissions(**subjects.permissions(machine, makes_buckets=True))


router.serve("POST /hub/resync", membership.resync, name="resync_with_hub")


@router.patch("/hub/terms")
async def change_terms(change: MachineTerms, app: CurrentApp, actor: CurrentActor) -> HubStatus:
    await terms.change_terms(app, actor, change)
    return await views.status(app)


router.serve("DELETE /hub", membership.leave, name="leave_hub")
router.serve("GET /machines", views.list_machines, access=needs(Capability.TASKS_READ))
router.serve("POST /machines", invitations.invite, name="invite_machine", status_code=201)
router.serve(
    "DELETE /machines/{name}",
    invitations.revoke,
    name="revoke_machine",
    status_code=204,
    description="Its sockets are closed before the reply.",
)
router.serve(
    "POST /tasks/{task_id}/move",
    moves.move_task,
    name="move_task_to_machine",
    access=needs(Capability.RUNS_SPAWN),
    status_code=202,
    description="Its agent is paused where it is, and the other machine goes on from its last "
    "snapshot.",
)
