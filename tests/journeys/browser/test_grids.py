"""Named grids: twelve live terminals on a desktop, and one at a time on a phone."""

from collections.abc import Callable

import pytest
from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.server import Server

pytestmark = pytest.mark.slow

NAME = "<b>All</b> of them"


@pytest.mark.long
def test_a_grid_of_twelve_is_the_same_in_each_browser(
    server: Server, project: str, new_tab: Callable[..., Tab]
) -> None:
    for number in range(1, 13):
        server.start_task(project, f"echo pane-{number}; exec cat", title=f"Job {number}")
    desk = new_tab(server).sign_in()
    expect(desk.page.get_by_role("link", name="Grids")).to_have_count(0)
    desk.button("More areas").click()
    desk.page.get_by_role("checkbox", name="Grids").check()
    desk.button("Close").click()
    desk.follow("Grids")
    desk.button("New grid").click()
    desk.field("Name").fill(NAME)
    desk.button("Pick all").click()
    desk.button("Save grid").click()
    screens = desk.page.locator(".xterm-rows")
    expect(screens).to_contain_text([f"pane-{number}" for number in range(1, 13)])
    desk.page.locator(".terminal-host").nth(4).click()
    desk.page.keyboard.type("hello")
    expect(screens.nth(4)).to_contain_text("hello")
    desk.audit()
    desk.button("Enlarge").nth(4).click()
    expect(screens).to_have_count(1)

    phone = new_tab(server, "phone")
    phone.page.route_web_socket("**/api/events*", lambda socket: None)  # so it falls behind
    phone.sign_in().page.goto(desk.page.url)
    phone.wait_terminal("pane-1")
    phone.button("Previous pane").tap()
    phone.wait_terminal("pane-12")
    phone.audit()

    desk.button("Pane actions").click()
    desk.page.get_by_role("menuitem", name="Take off the grid").click()
    desk.sees("1 of 11")
    phone.expected.append("409")
    phone.button("Pane actions").tap()
    phone.page.get_by_role("menuitem", name="Take off the grid").tap()
    phone.sees("1 of 10")
    desk.button("Back to the grid").click()
    expect(screens).to_have_count(10)

    desk.button("Grid actions").click()
    desk.page.get_by_role("menuitem", name="Delete grid").click()
    expect(desk.page.get_by_role("dialog")).to_contain_text(f"Delete {NAME}?")
    desk.button("Delete grid").click()
    desk.sees("No grids yet")
