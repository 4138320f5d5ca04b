"""What keeps a task's work from landing until it is put right, or a person lets it through."""

from collections.abc import Sequence

from dalang.core.unit_of_work import UnitOfWork
from dalang.features.inspection.findings import Finding
from dalang.features.inspection.models import inspection_of
from dalang.features.tasks.models import Task


def set_held(uow: UnitOfWork, task: Task, findings: Sequence[Finding] = ()) -> None:
    if task.worktree_id and (findings or task.held):
        task.held = [finding.text for finding in findings]
        inspection = uow.session.merge(inspection_of(uow, task.worktree_id))
        inspection.held = [finding.key for finding in findings]


def let_through(uow: UnitOfWork, task: Task) -> None:
    inspection = uow.session.merge(inspection_of(uow, str(task.worktree_id)))
    inspection.allowed = [*inspection.allowed, *inspection.held]
    set_held(uow, task)
