from collections.abc import Callable

import pytest
from playwright.sync_api import expect

from tests.support.browser import SCREENS, Tab
from tests.support.repos import Repo
from tests.support.server import Server

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("screen", SCREENS)
def test_the_form_suggests_commands(
    own_server: Server, repo: Repo, new_tab: Callable[..., Tab], screen: str
) -> None:
    package = '{"scripts": {"test": "vitest run"}}'
    repo.commit({"package.json": package, "pnpm-lock.yaml": "", ".gitignore": ".env\n"})
    repo.write({".env": "A=1\n"})
    tab = new_tab(own_server, screen).sign_in()

    tab.field("Repository folder").fill(str(repo.path))
    expect(tab.field("Verify command")).to_have_value("pnpm test")
    tab.audit()
    tab.page.get_by_label("I trust this repository").check()
    with tab.page.expect_response(lambda reply: reply.status == 201) as added:
        tab.button("Add project").click()

    project = added.value.json()
    assert (project["setup"], project["copy"]) == ("pnpm install --frozen-lockfile", [".env"])


@pytest.mark.parametrize("screen", SCREENS)
def test_a_projects_page_names_its_variables_and_an_uncommitted_file(
    own_server: Server, repo: Repo, new_tab: Callable[..., Tab], screen: str
) -> None:
    repo.write({".dalang/project.toml": 'verify = "true"\n'})
    project = own_server.add_project(repo)
    tab = new_tab(own_server, screen).sign_in()
    tab.go(f"/projects/{project}")
    tab.sees("not committed on main")

    own_server.give_shell(project, repo.path, {"SHOP_KEY": "hush"})
    tab.page.locator("summary", has_text="Variables").click()
    tab.sees("SHOP_KEY")
    tab.audit()
    tab.button("Forget them").click()
    tab.button("Forget").click()

    tab.sees("To give them your shell")
