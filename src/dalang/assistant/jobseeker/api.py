"""What other features may use of this one."""

from dalang.assistant.jobseeker.settings import is_on
