"""What other features may use of this one."""

from dalang.automation.cron.firings import CRON
from dalang.automation.cron.models import CronJob
from dalang.automation.cron.schedule import checked_schedule, last_time, local_zone
