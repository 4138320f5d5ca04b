"""What other features may use of this one."""

from dalang.work.repairs.settings import ConflictRunSettings
