"""Waiting for a credential to end, for whatever stays open on the strength of one."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime

from dalang.base.accounts.events import AccessChanged
from dalang.core.app import App
from dalang.core.errors import DalangError
from dalang.core.events import Event
from dalang.core.reconcile import SAFETY_PASS_SECONDS
from dalang.core.settings import SettingChanged


def may_end_access(event: Event) -> bool:
    return isinstance(event, AccessChanged | SettingChanged)


async def until_lapsed(
    app: App, holds: Callable[[], Awaitable[bool]], expires_at: datetime | None = None
) -> None:
    """A check that fails counts as a lapse."""

    async def lapsed() -> bool | None:
        try:
            return not await holds() or None
        except DalangError:
            return True

    while True:
        # No event tells of a config.toml that was edited by hand.
        seconds: float = SAFETY_PASS_SECONDS
        if expires_at:
            seconds = min(seconds, max(1, (expires_at - app.clock()).total_seconds()))
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await app.events.until(lapsed, may_end_access)
                return
