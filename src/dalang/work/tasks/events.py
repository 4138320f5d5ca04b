from dalang.core.events import Event
from dalang.work.tasks.models import Flow, PhaseState, Stage


class TaskEvent(Event):
    task_id: str


class TaskCreated(TaskEvent):
    type = "task.created"
    title: str
    flow: Flow


class TaskChanged(TaskEvent):
    type = "task.changed"
    fields: list[str]


class ApprovalChanged(TaskEvent):
    type = "task.approval_changed"
    approved: bool


class FlowChanged(TaskEvent):
    type = "task.flow_changed"
    before: Flow
    flow: Flow
    old_payload: dict[str, str]


class PlanChanged(TaskEvent):
    type = "task.plan_changed"
    open: int
    total: int


class StageChanged(TaskEvent):
    type = "task.stage_changed"
    before: Stage
    stage: Stage


class PhaseReported(TaskEvent):
    type = "task.phase_reported"
    phase: str
    state: PhaseState


class FinishRequested(TaskEvent):
    type = "task.finish_requested"


class TaskFinished(TaskEvent):
    """Its work is committed. This comes again after each round of follow-up work."""

    type = "task.finished"
    end_commit: str | None
    first_by_agent: bool = False


class FinishRestored(TaskEvent):
    """A rewind was undone, so its work is finished again. It had this landing then."""

    type = "task.finish_restored"
    landing_id: str | None


class FinishFailed(TaskEvent):
    type = "task.finish_failed"
    reason: str


class FinishDelayed(TaskEvent):
    """git failed in a way that may pass, and the task's landing can wait for that."""

    type = "task.finish_delayed"
    reason: str


class WorkAllowed(TaskEvent):
    type = "task.allowed"
    held: list[str]


class TaskDeleted(TaskEvent):
    type = "task.deleted"


class TaskRestored(TaskEvent):
    type = "task.restored"
