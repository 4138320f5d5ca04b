from dalang.work.tasks.api import TaskEvent


class AttemptsChanged(TaskEvent):
    """Something happened to one of this task's attempts, or to their ranking."""

    type = "task.attempts_changed"
