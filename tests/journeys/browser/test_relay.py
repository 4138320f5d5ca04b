"""One machine's runs and questions, on another's page."""

import pytest
from playwright.sync_api import expect

from tests.support.fleet import Fleet, wait_synced

pytestmark = pytest.mark.slow

SCRIPT = """echo "port $(dalang ask 'Which port?' --choice 80 --choice 443)"
while read word; do echo "heard $word"; done"""


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as made:
        yield made


@pytest.mark.long
def test_a_grant_is_given_used_from_a_phone_and_ended(fleet, repo, new_tab):
    desk, laptop = fleet.add("desk"), fleet.add("laptop")
    task = desk.start_task(desk.add_project(repo), SCRIPT, title="Serve the shop")
    wait_synced(laptop, f"/tasks/{task['id']}")
    there, here = new_tab(desk).sign_in(), new_tab(laptop, "phone").sign_in()
    here.go("/machines")
    here.sees("allow that on desk")
    there.go("/machines")
    there.button("Allow a machine").click()
    there.page.get_by_label("Answer questions").check()
    there.page.get_by_label("Type in terminals").check()
    there.button("Allow").click()
    there.sees("laptop can watch, answer")
    here.sees("It lets this machine watch, answer")
    here.audit()

    here.go("/inbox")
    card = here.page.get_by_role("article").filter(has_text="Which port?")
    expect(card).to_contain_text("on desk")
    here.button("443").click()
    expect(card).to_have_count(0)
    expect(here.page.get_by_role("list", name="Just answered")).to_contain_text("443")

    here.go(f"/tasks/{task['id']}")
    here.view("Terminal")
    here.page.get_by_role("link", name="Open its terminal").click()
    here.wait_terminal("port 443")
    here.page.locator(".xterm").click()
    here.page.keyboard.type("hello\n")
    here.wait_terminal("heard hello")
    here.field("Message to the agent").fill("by post")
    here.button("Send message").click()
    here.wait_terminal("by post")
    here.audit()

    here.expected.append("409")
    there.button("End the grant of laptop").click()
    there.button("End the grant").click()
    here.sees("desk has ended its grant.")
