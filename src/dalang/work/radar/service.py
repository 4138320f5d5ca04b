"""Listing what the radar sees."""

import sqlalchemy as sa

from dalang.base.projects.api import get_project
from dalang.core.unit_of_work import Page, Paging, UnitOfWork
from dalang.work.radar.holds import is_at_work
from dalang.work.radar.models import TARGET, Overlap, Told
from dalang.work.radar.schemas import OverlapOut, Party
from dalang.work.tasks.api import Task, get_task


def list_overlaps(
    uow: UnitOfWork, paging: Paging, project: str | None = None, task_id: str | None = None
) -> Page[OverlapOut]:
    order = (Overlap.conflict_count == 0, Overlap.since.desc(), Overlap.id)
    query = sa.select(Overlap).order_by(*order)
    if project:
        query = query.where(Overlap.project_id == get_project(uow, project).id)
    if task_id:
        wanted = get_task(uow, task_id, even_deleted=True).id
        query = query.where(sa.or_(Overlap.task_id == wanted, Overlap.other_id == wanted))
    return uow.page(query, paging).map(lambda overlap: _shown(uow, overlap))


def between_working_tasks(uow: UnitOfWork, project_id: str) -> list[tuple[Task, Task, Overlap]]:
    """Each with its later task first."""
    query = sa.select(Overlap).filter_by(project_id=project_id).order_by(Overlap.since)
    return [
        (each.task, each.other, each)
        for each in uow.session.scalars(query)
        if each.other and is_at_work(each.task) and is_at_work(each.other)
    ]


def _shown(uow: UnitOfWork, overlap: Overlap) -> OverlapOut:
    parties = [
        Party(
            id=task.id,
            title=task.title,
            at_work=is_at_work(task),
            told=uow.session.get(Told, (task.id, other.id if other else TARGET)) is not None,
        )
        for task, other in overlap.sides()
    ]
    facts = {name: getattr(overlap, name) for name in OverlapOut.model_fields}
    return OverlapOut(
        **facts | {"task": parties[0], "other": parties[1] if overlap.other else None}
    )
