"""The portal's event stream. It names what to read again: no event, number or id is passed on."""

from collections.abc import AsyncIterator
from datetime import datetime

import sqlalchemy as sa

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.events import LoggedEvent
from dalang.core.unit_of_work import UnitOfWork
from dalang.people.portal import grants
from dalang.people.portal.schemas import ClientSignal
from dalang.work.tasks.api import Task

#: For everyone who has the project.
_OF_A_PROJECT = {
    "project.changed": "projects",
    "portal.terms_changed": "projects",
    "portal.chat_started": "projects",  # its quota is shared
    "task.created": "progress",
    "task.changed": "progress",
    "task.approval_changed": "progress",
    "task.flow_changed": "progress",
    "task.stage_changed": "progress",
    "task.finished": "progress",
    "task.finish_restored": "progress",
    "task.deleted": "progress",
    "task.restored": "progress",
    "landing.changed": "progress",
    "changelog.written": "changelog",
    "changelog.edited": "changelog",
    "changelog.deleted": "changelog",
}
#: For the one client whom it is about.
_OF_A_CHAT = ("portal.reply_requested", "portal.reply_settled", "portal.draft_changed")
#: Sync's one event for many tasks, which names no project.
_MANY_TASKS = "task.many_arrived"


async def follow(app: App, actor: Actor, cursor: int) -> AsyncIterator[ClientSignal]:
    while True:
        batch = await app.events.next_after(cursor)
        cursor = batch[-1].id
        if told := [e for e in batch if e.type in _OF_A_PROJECT or e.type.startswith("portal.")]:
            granted = await app.db.read(_granted_ids, actor)
            for topic in dict.fromkeys(_topic(event, actor, granted) for event in told):
                if topic:
                    yield ClientSignal.model_validate({"changed": topic})
        arrivals = [event.time for event in batch if event.type == _MANY_TASKS]
        if not arrivals:
            continue
        if await app.db.read(_has_tasks_since, actor, arrivals[0]):
            yield ClientSignal(changed="progress")


def _has_tasks_since(uow: UnitOfWork, actor: Actor, since: datetime) -> bool:
    found = sa.exists().where(
        Task.project_id.in_(_granted_ids(uow, actor)), Task.updated_at >= since
    )
    return bool(uow.session.scalar(sa.select(found)))


def _granted_ids(uow: UnitOfWork, actor: Actor) -> set[str]:
    return {project.id for project in uow.session.scalars(grants.granted_to(actor.id))}


def _topic(event: LoggedEvent, actor: Actor, granted: set[str]) -> str | None:
    is_own = event.data.get("user_id") == actor.id
    if event.type == "portal.grant_changed":
        return "projects" if is_own else None
    if event.project_id not in granted:
        return None
    if event.type in _OF_A_CHAT:
        return "chats" if is_own else None
    return _OF_A_PROJECT.get(event.type)
