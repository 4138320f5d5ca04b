from dalang.core.events import Event


class AuditEscalated(Event):
    type = "task.escalated"
    target: str
    follow_up_id: str | None
