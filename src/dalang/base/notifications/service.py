import sqlalchemy as sa

from dalang.base.notifications.events import NotificationRaised, NotificationsRead
from dalang.base.notifications.models import Level, Notification
from dalang.base.notifications.schemas import NotificationOut
from dalang.core.actors import Actor
from dalang.core.events import Event
from dalang.core.tables import find
from dalang.core.unit_of_work import Page, Paging, UnitOfWork


def notify(
    uow: UnitOfWork,
    key: str,
    level: Level,
    title: str,
    body: str = "",
    *,
    about: Event | None = None,
) -> None:
    """Tell the user, unless `key` was told already. It links to what `about` is about."""
    if uow.session.scalar(sa.select(sa.exists().where(Notification.key == key))):
        return
    subjects = (about or Event()).subjects()
    told = Notification(
        key=key, level=level, title=title, body=body, created_at=uow.now, **subjects
    )
    uow.add(told)
    uow.record(NotificationRaised(notification_id=told.id, level=level, title=title, **subjects))


def list_notifications(uow: UnitOfWork, unread: bool, paging: Paging) -> Page[NotificationOut]:
    query = sa.select(Notification).order_by(Notification.created_at.desc())
    if unread:
        query = query.where(Notification.read_at.is_(None))
    return uow.page(query, paging).map(NotificationOut.model_validate)


def mark_read(uow: UnitOfWork, actor: Actor, ids: list[str] | None) -> None:
    unread = sa.update(Notification).where(Notification.read_at.is_(None))
    if ids is not None:
        unread = unread.where(
            Notification.id.in_([find(uow.session, Notification, prefix).id for prefix in ids])
        )
    uow.session.execute(unread.values(read_at=uow.now))
    uow.record(NotificationsRead(), actor)
