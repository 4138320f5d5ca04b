"""Which machine has a task."""

from dalang.core.unit_of_work import UnitOfWork
from dalang.features.machines.models import Claim
from dalang.features.runs.models import RunKind
from dalang.features.tasks.models import Task


def is_synced(task: Task) -> bool:
    """An attempt and a specialist's stint are parts of something that stays on one machine."""
    return task.attempt_of is None and not (task.run and task.run.kind is RunKind.SPECIALIST)


def claimant(uow: UnitOfWork, task_id: str) -> str | None:
    claim = uow.session.get(Claim, task_id)
    return claim.machine if claim else None
