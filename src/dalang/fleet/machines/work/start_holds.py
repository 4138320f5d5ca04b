"""Autopilot among several machines: it starts a shared task only once the hub says that it may."""

import sqlalchemy as sa

from dalang.base.projects.api import Project
from dalang.core.app import App
from dalang.core.events import Event
from dalang.core.unit_of_work import UnitOfWork
from dalang.fleet.machines import link
from dalang.fleet.machines.models import Claim, Membership, membership
from dalang.fleet.machines.work import claims
from dalang.work.scheduler.api import IN_BACKLOG, HoldLifted
from dalang.work.tasks.api import Task


def hold_backlog(uow: UnitOfWork, project: Project) -> str | None:
    member = membership(uow)
    if member and project.id in member.shares and not member.connected:
        return "The hub is out of reach, so another machine may have taken it."
    return None


def lacks(member: Membership, labels: list[str]) -> str | None:
    missing = [label for label in labels if label not in member.labels]
    return f"It needs a machine that has: {', '.join(missing)}." if missing else None


def hold_tasks(uow: UnitOfWork, project: Project) -> dict[str, str]:
    if (member := membership(uow)) is None:
        return {}
    special = sa.or_(Task.machine.is_not(None), sa.func.json_array_length(Task.labels) > 0)
    query = sa.select(Task.id, Task.machine, Task.labels).where(Task.project_id == project.id)
    return {
        task_id: why
        for task_id, machine, labels in uow.session.execute(query.where(IN_BACKLOG, special))
        if (why := f"It is starting on {machine}." if machine else lacks(member, labels))
    }


def look_again(uow: UnitOfWork, _event: Event) -> None:
    uow.record(HoldLifted())


async def claim_first(app: App, task: Task) -> bool:
    def look(uow: UnitOfWork) -> tuple[Membership | None, Claim | None]:
        member = membership(uow)
        return member, uow.session.get(Claim, task.id) if member else None

    member, claim = await app.db.read(look)
    if member is None or task.project_id not in member.shares:
        return True
    if claim and claim.machine not in (None, member.name):
        return False
    terms = claims.Terms(machine=member.name, active=True)
    return await claims.change(app, link.connection(app), task.id, claim, terms)
