"""What other features may use of this one."""

from dalang.work.radar.service import between_working_tasks
