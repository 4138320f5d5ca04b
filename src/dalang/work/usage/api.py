"""What other features may use of this one."""

from dalang.work.usage.costs import cost_of_period, cost_of_task, cost_of_tasks, in_words
from dalang.work.usage.models import Brake, LimitedRun, Spend
from dalang.work.usage.schemas import Cost
