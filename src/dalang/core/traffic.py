from collections.abc import Callable

from dalang.core.app import App


class Traffic:
    """Where the server reports each request. Nobody listens until the first scrape."""

    def __init__(self, _app: App) -> None:
        self.count: Callable[[str | None, int, float], None] = lambda route, status, seconds: None
