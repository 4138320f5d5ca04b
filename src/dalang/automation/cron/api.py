"""What other features may use of this one."""

from dalang.automation.cron.firings import CRON
from dalang.automation.cron.models import CronJob
