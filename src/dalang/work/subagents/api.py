"""What other features may use of this one."""

from dalang.work.subagents import roster
from dalang.work.subagents.events import SubagentChanged
from dalang.work.subagents.models import GLOBAL, StoredSubagent
from dalang.work.subagents.schemas import Definition, NewSubagent
