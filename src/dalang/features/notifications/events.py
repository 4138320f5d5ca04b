from dalang.core.events import Event
from dalang.features.notifications.models import Level


class NotificationRaised(Event):
    type = "notification.raised"
    notification_id: str
    level: Level
    title: str


class NotificationsRead(Event):
    type = "notification.read"
