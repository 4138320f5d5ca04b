"""What other features may use of this one."""

from dalang.automation.summary.service import summarise
