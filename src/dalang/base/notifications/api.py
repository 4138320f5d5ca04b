"""What other features may use of this one."""

from dalang.base.notifications.events import NotificationRaised, NotificationsRead
from dalang.base.notifications.models import Level, Notification
from dalang.base.notifications.service import notify
