import hashlib
import json

from dalang.work.tasks.api import Task, own_condition

_TOLD = (
    "project_id",
    "asked_title",
    "flow",
    "agent",
    "model",
    "effort",
    "base_branch",
    "source_id",
)


def digest(task: Task) -> str:
    """Of all the free text that its agent would get. Starting the task leaves it the same."""
    condition = None if task.goal_condition == own_condition(task) else task.goal_condition
    told = [task.id, *(getattr(task, name) for name in _TOLD), condition or None]
    told += [task.folder] if task.folder else []
    told += ["directly"] if task.is_direct else []
    payload = sorted((name, text) for name, text in task.payload.items() if text)
    return hashlib.sha256(json.dumps([told, payload]).encode()).hexdigest()
