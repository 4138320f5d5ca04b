from dalang.work.hands_on.models import TryState
from dalang.work.tasks.api import TaskEvent


class TryChanged(TaskEvent):
    type = "task.try_changed"
    #: None once it is undone.
    state: TryState | None
