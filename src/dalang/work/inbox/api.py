"""What other features may use of this one."""

from dalang.work.inbox.calls import list_calls, list_ready
from dalang.work.inbox.schemas import Call
from dalang.work.inbox.service import projects_meant
