from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from typing import Any

import pytest
from playwright.sync_api import Browser

from tests.support.browser import Tab, chromium
from tests.support.server import Server


# Not for the session: Playwright keeps an event loop running, which async tests cannot share.
@pytest.fixture(scope="module")
def browser(request: pytest.FixtureRequest) -> Iterator[Browser]:
    with chromium(whole=getattr(request.module, "WHOLE_BROWSER", False)) as launched:
        yield launched


@pytest.fixture
def new_tab(browser: Browser) -> Iterator[Callable[..., Tab]]:
    """Ask for it after the server's fixture, so that tabs close before their server does."""
    with ExitStack() as tabs:

        def open_tab(server: Server, screen: str = "desktop", **options: Any) -> Tab:
            return tabs.enter_context(closing(Tab(browser, server, screen, **options)))

        yield open_tab
