from dalang.base.notifications.models import Level
from dalang.core.events import Event


class NotificationRaised(Event):
    type = "notification.raised"
    notification_id: str
    level: Level
    title: str


class NotificationsRead(Event):
    type = "notification.read"
