import tarfile
from collections.abc import Callable

import pytest
from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.repos import Repo
from tests.support.server import Server

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("screen", ["desktop", "phone"])
def test_kept_files_are_shown_downloaded_and_deleted(
    own_server: Server, repo: Repo, new_tab: Callable[..., Tab], screen: str
) -> None:
    repo.commit({".gitignore": "lib/\n.env\n*.log\n"})
    script = "mkdir -p web/lib; touch a .env run.log web/lib/api.js 'web/lib/<img src=x>.js'"
    task = own_server.finish_task(own_server.add_project(repo), script)
    tab = new_tab(own_server, screen).sign_in()
    tab.go(f"/tasks/{task['id']}?tab=snapshots")

    own_server.land(task)

    tab.sees("web/lib/<img src=x>.js")
    tab.audit()
    tab.go("/storage")
    with tab.page.expect_download() as download:
        tab.page.get_by_role("link", name="Download").click()
    with tarfile.open(download.value.path()) as archive:
        assert any(name.endswith("/web/lib/api.js") for name in archive.getnames())
    tab.audit()
    tab.button("Delete").click()
    tab.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(tab.page.get_by_text("Kept outside git")).to_have_count(0)
