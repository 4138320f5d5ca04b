from dalang.code.ide.models import OperationState
from dalang.core.events import Event


class OperationChanged(Event):
    type = "git.operation_changed"
    operation_id: str
    state: OperationState


class BranchDeleted(Event):
    type = "git.branch_deleted"
    branch: str
    where: str
    commit: str
