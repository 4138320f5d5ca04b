"""The event log over HTTP and WebSocket. Both resume from a cursor, so a client misses nothing."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Annotated

from fastapi import Query, Request, WebSocket

from dalang.core.access import ANY_TOKEN, allow
from dalang.core.actors import Actor, Capability
from dalang.core.events import LoggedEvent
from dalang.core.http import CurrentActor, CurrentApp, send_while_connected, while_connected
from dalang.core.routing import Router

router = Router(tags=["events"])
Cursor = Annotated[int | None, Query(ge=0, lt=2**63, description="Default: from now on.")]

# What a token needs to see events about a subject. Any other subject is for admins only.
_READERS = {
    Capability.PROJECTS_READ: {"project"},
    Capability.TASKS_READ: {
        "task",
        "worktree",
        "snapshot",
        "landing",
        "radar",
        "pull",
        "notification",
    },
    Capability.RUNS_READ: {"run", "question", "message", "conversation", "usage"},
    Capability.DOCS_READ: {"changelog"},
    Capability.IDE_READ: {"git"},
    Capability.AGENTS_READ: {"subagent"},
    Capability.LEAD_READ: {"lead"},
    Capability.CREW_READ: {"crew"},
    Capability.TEAM_READ: {"card", "member"},
    Capability.TICKETS_READ: {"ticket"},
    Capability.HOSTS_READ: {"host"},
}


def _visible(actor: Actor, events: list[LoggedEvent]) -> list[LoggedEvent]:
    if actor.is_admin:
        return events
    subjects = {name for needed, names in _READERS.items() if actor.can(needed) for name in names}
    return [event for event in events if event.type.partition(".")[0] in subjects]


@router.get("/events")
@allow(ANY_TOKEN)
async def list_events(
    request: Request,
    app: CurrentApp,
    actor: CurrentActor,
    after: Cursor = None,
    wait: Annotated[float, Query(ge=0, le=300, description="Seconds to wait for one.")] = 0,
) -> list[LoggedEvent]:
    """The next events after a cursor, 500 at most."""
    cursor = app.events.last_id if after is None else after
    while batch := await app.events.after(cursor):
        if visible := _visible(actor, batch):
            return visible
        cursor = batch[-1].id
    with suppress(TimeoutError):
        async with asyncio.timeout(wait):
            return _visible(actor, await while_connected(request, app.events.next_after(cursor)))
    return []


@router.websocket("/events")
@allow(ANY_TOKEN)
async def follow_events(
    socket: WebSocket, app: CurrentApp, actor: CurrentActor, after: Cursor = None
) -> None:

    async def texts(cursor: int) -> AsyncGenerator[str, None]:
        while True:
            batch = await app.events.next_after(cursor)
            for event in _visible(actor, batch):
                yield event.model_dump_json()
            cursor = batch[-1].id

    # A cursor from the future belongs to a database that was since restored from a backup.
    start = app.events.last_id if after is None else min(after, app.events.last_id)
    await send_while_connected(socket, texts(start))
