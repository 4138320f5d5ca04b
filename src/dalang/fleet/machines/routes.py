from dalang.core.access import ADMIN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.fleet.machines import invitations, joining, subjects, terms, views
from dalang.fleet.machines.schemas import (
    ExistingCluster,
    HubPermissions,
    HubStatus,
    InvitationCode,
    InvitationOut,
    MachineName,
    MachineOut,
    MachineTerms,
    NewHub,
    NewInvitation,
    TaskMove,
)
from dalang.fleet.machines.work import moving
from dalang.work.tasks.schemas import TaskDetail

router = Router(tags=["machines"], access=ADMIN)


@router.get("/hub")
@allow(needs(Capability.SETTINGS_READ))
async def get_hub(app: CurrentApp, actor: CurrentActor) -> HubStatus:
    return await views.status(app, actor)


@router.post("/hub")
async def start_hub(app: CurrentApp, actor: CurrentActor, new: NewHub | None = None) -> HubStatus:
    """Runs a hub on this machine, and replies when it is ready."""
    return await joining.start_hub(app, actor, new or NewHub())


@router.post("/hub/join")
async def join_hub(given: InvitationCode, app: CurrentApp, actor: CurrentActor) -> HubStatus:
    """Replies when this machine has the hub's backlog."""
    return await joining.join(app, actor, given)


@router.post("/hub/cluster")
async def use_cluster(cluster: ExistingCluster, app: CurrentApp, actor: CurrentActor) -> HubStatus:
    return await joining.use_cluster(app, actor, cluster)


@router.get("/hub/permissions")
async def get_hub_permissions(machine: MachineName, actor: CurrentActor) -> HubPermissions:
    """For that machine's user in a cluster of your own."""
    actor.require_admin()
    return HubPermissions(**subjects.permissions(machine, makes_buckets=True))


@router.post("/hub/resync")
async def resync_with_hub(app: CurrentApp, actor: CurrentActor) -> HubStatus:
    return await joining.resync(app, actor)


@router.patch("/hub/terms")
async def change_terms(change: MachineTerms, app: CurrentApp, actor: CurrentActor) -> HubStatus:
    await terms.change_terms(app, actor, change)
    return await views.status(app, actor)


@router.delete("/hub")
async def leave_hub(app: CurrentApp, actor: CurrentActor) -> HubStatus:
    return await joining.leave(app, actor)


@router.get("/machines")
@allow(needs(Capability.TASKS_READ))
async def list_machines(app: CurrentApp, actor: CurrentActor) -> list[MachineOut]:
    return await app.db.read(views.list_machines, actor)


@router.post("/machines", status_code=201)
async def invite_machine(new: NewInvitation, app: CurrentApp, actor: CurrentActor) -> InvitationOut:
    return await invitations.invite(app, actor, new)


@router.delete("/machines/{name}", status_code=204)
async def revoke_machine(name: str, app: CurrentApp, actor: CurrentActor) -> None:
    """Its sockets are closed before the reply."""
    await invitations.revoke(app, actor, name)


@router.post("/tasks/{task_id}/move", status_code=202)
@allow(needs(Capability.RUNS_SPAWN))
async def move_task_to_machine(
    task_id: str, move: TaskMove, app: CurrentApp, actor: CurrentActor
) -> TaskDetail:
    """Its agent is paused where it is, and the other machine goes on from its last snapshot."""
    return await moving.move_task(app, actor, task_id, move)
