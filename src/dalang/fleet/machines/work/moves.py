"""A person moves a task to another machine."""

from dalang.core.actors import SYSTEM, Actor
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines import link
from dalang.fleet.machines.events import MoveRequested
from dalang.fleet.machines.models import Claim, require_member
from dalang.fleet.machines.schemas import TaskMove
from dalang.fleet.machines.views import list_machines, require_known
from dalang.fleet.machines.work import claims
from dalang.fleet.machines.work.holders import why_it_stays
from dalang.work.tasks.api import Stage, Task, TaskDetail, detail, get_task


async def move_task(app: App, actor: Actor, task_id: str, move: TaskMove) -> TaskDetail:
    """Replies once the hub has the request. Its agent writes a checkpoint, then it passes over."""
    while True:
        task, claim = await app.db.read(_check, task_id, move.machine)
        # To send it where it is calls an earlier move off.
        moving_to = move.machine if move.machine != claim.machine else None
        active = moving_to is not None or claim.active
        terms = claims.Terms(machine=claim.machine, active=active, moving_to=moving_to)
        if await claims.change(app, link.connection(app), task.id, claim, terms):
            break

    def record(uow: UnitOfWork) -> TaskDetail:
        uow.record(MoveRequested(machine=move.machine, **task.subjects()), actor)
        return detail(uow, get_task(uow, task.id))

    return await app.db.write(record)


def _check(uow: UnitOfWork, task_id: str, name: str) -> tuple[Task, Claim]:
    task, _ = get_task(uow, task_id), require_member(uow)
    machines = {machine.name: machine for machine in list_machines(uow, SYSTEM)}
    require_known(uow, name)
    if task.started_at is None:
        raise Conflict(f"Task {task.id} has not started. Start it on {name}, or give it a label.")
    if task.is_landed or task.stage is Stage.CANCELLED:
        raise Conflict(f"Task {task.id} is over, so there is nothing to move.")
    if why := why_it_stays(task):
        raise Conflict(f"Task {task.id} cannot move: {why}.")
    if task.verify:
        raise Conflict(
            f"Task {task.id} has a verify command of its own, and commands never travel."
        )
    claim = uow.session.get(Claim, task.id)
    holder = (claim and claim.machine) or task.machine or next(iter(machines))
    for each in (holder, name):
        if each in machines and task.project_id not in machines[each].shares:
            raise Conflict(
                f"{each} does not share the project {task.project_id}. Run this there: dalang "
                f"machine set --share {task.project_id}"
            )
    if claim is None or claim.machine is None:
        raise Conflict(f"Task {task.id} has no run of its own that {holder} has told the hub of.")
    if machines[name].state != "online":
        raise Conflict(f"{name} is not online, as far as this machine can tell.")
    return task, claim
