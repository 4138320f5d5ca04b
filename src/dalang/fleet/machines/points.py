from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from dalang.core.app import App
from dalang.core.plugins import Point

if TYPE_CHECKING:
    from dalang.fleet.machines.connection import Connection

#: Started for each connection to the hub and cancelled with it. A failure leaves sync running.
WHILE_CONNECTED: Point[Callable[[App, "Connection"], Awaitable[None]]] = Point("while connected")
