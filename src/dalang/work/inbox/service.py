import sqlalchemy as sa

from dalang.base.projects.api import Project, get_project
from dalang.core.unit_of_work import UnitOfWork
from dalang.work.inbox.calls import list_calls
from dalang.work.inbox.schemas import InboxEntry
from dalang.work.tasks.api import list_of


def list_inbox(uow: UnitOfWork, project: str | None = None) -> list[InboxEntry]:
    calls = sorted(list_calls(uow, projects_meant(uow, project)), key=lambda call: call.since)
    ids = [call.task_id for call in calls if call.task_id and call.need != "question"]
    tasks = {task.id: task for task in list_of(uow, ids)}
    return [
        InboxEntry(
            **dict(call), task=None if call.need == "question" else tasks.get(str(call.task_id))
        )
        for call in calls
    ]


def projects_meant(uow: UnitOfWork, project: str | None) -> list[str]:
    if project:
        return [get_project(uow, project).id]
    return list(uow.session.scalars(sa.select(Project.id).where(Project.removed_at.is_(None))))
