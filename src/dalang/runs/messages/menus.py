"""Close a menu that a CLI opens by itself, and that would only keep messages out."""

import asyncio

from dalang.agents.base import Adapter, Screen
from dalang.core.app import App
from dalang.runs.messages.keyboard import Keyboard

_REPAINT_SECONDS = 0.5


async def close_needless(app: App, adapter: Adapter, run_id: str, seen: Screen) -> bool:
    """Whether `seen` showed one. Callers take turns, since a second Escape opens another menu."""
    if not adapter.shows_needless_menu(seen):
        return False
    keyboard = Keyboard(app.home, run_id)
    async with app.lock("menu", run_id):
        if adapter.shows_needless_menu(await keyboard.screen()):
            await keyboard.press("Escape")
            await asyncio.sleep(_REPAINT_SECONDS)
    return True
