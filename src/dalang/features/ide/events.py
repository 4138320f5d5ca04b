from dalang.core.events import Event
from dalang.features.ide.models import OperationState


class OperationChanged(Event):
    type = "git.operation_changed"
    operation_id: str
    state: OperationState


class BranchDeleted(Event):
    type = "git.branch_deleted"
    branch: str
    where: str
    commit: str
