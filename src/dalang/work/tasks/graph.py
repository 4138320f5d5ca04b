"""A project's dependencies, for drawing."""

import sqlalchemy as sa
from pydantic import Field

from dalang.base.projects.api import Project, get_project
from dalang.core.unit_of_work import Paging, UnitOfWork
from dalang.core.validation import Output
from dalang.work.tasks.models import Dependency, Stage, Task
from dalang.work.tasks.schemas import TaskOut
from dalang.work.tasks.views import list_of

MOST_EDGES = 500


class Edge(Output):
    task_id: str
    needs_id: str


class Graph(Output):
    tasks: list[TaskOut] = Field(description="Oldest first.")
    edges: list[Edge]
    total_edges: int = Field(
        description="More than `edges` holds when the graph was cut. The oldest tasks' are kept."
    )


def read_graph(uow: UnitOfWork, project: str | None, finished: bool) -> Graph:
    query = sa.select(Dependency).join(Task, Task.id == Dependency.task_id).join(Project)
    query = query.where(Task.deleted_at.is_(None), Project.removed_at.is_(None))
    if project:
        query = query.where(Project.id == get_project(uow, project).id)
    if not finished:
        query = query.where(Task.stage.not_in([Stage.DONE, Stage.CANCELLED]))
    page = uow.page(query.order_by(Task.created_at), Paging(MOST_EDGES))
    ids = {task_id for edge in page.items for task_id in (edge.task_id, edge.needs_id)}
    tasks = sorted(list_of(uow, list(ids)), key=lambda task: task.created_at)
    return Graph(tasks=tasks, edges=page.map(Edge.model_validate).items, total_edges=page.total)
