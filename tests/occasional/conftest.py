from contextlib import closing

import pytest

from tests.support.browser import Tab, chromium


@pytest.fixture
def chromium_tab(new_server):
    with (
        chromium() as browser,
        closing(Tab(browser, new_server, "desktop", ignore_https_errors=True)) as tab,
    ):
        yield tab
