"""Installing, push messages, the sign-in code, pasted images and the puppet."""

import json
from collections.abc import Callable

import pytest
from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.server import Server
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow
WHOLE_BROWSER = True

PASTE = """async (field, type) => {
  const picture = await (await fetch("/icons/app-192.png")).blob();
  const clipboardData = new DataTransfer();
  clipboardData.items.add(new File([picture], "<b>shot</b>", { type }));
  field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""
REGISTER = """async () => {
  await navigator.serviceWorker.register("/service-worker.js");
  await navigator.serviceWorker.ready;
}"""
SHOWN = """async () => (await (await navigator.serviceWorker.ready).getNotifications())
  .map(({ title, body, tag, data }) => ({ title, body, tag, url: data }))"""


def test_it_can_be_installed_and_shows_a_push_message(
    server: Server, new_tab: Callable[..., Tab]
) -> None:
    tab = new_tab(server, "phone", permissions=["notifications"]).sign_in()
    tools = tab.page.context.new_cdp_session(tab.page)
    problems = tools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {problem["errorId"] for problem in problems} <= {"in-incognito"}

    # Subscribing would call the browser maker's service, so the message is handed over directly.
    workers: list[dict] = []
    tools.on(
        "ServiceWorker.workerRegistrationUpdated", lambda e: workers.extend(e["registrations"])
    )
    tools.send("ServiceWorker.enable")
    tab.page.evaluate(REGISTER)
    notice = {"title": "Paint", "body": "Which colour?", "url": "/tasks/x", "tag": "event-1"}

    def shown() -> list[dict]:
        # A look while one is on its way to the screen can lose it. Its tag keeps a repeat single.
        if not (found := tab.page.evaluate(SHOWN)) and workers:
            to = {"origin": server.url, "registrationId": workers[0]["registrationId"]}
            tools.send("ServiceWorker.deliverPushMessage", to | {"data": json.dumps(notice)})
        return found

    assert wait_for(shown, "the notification", longest_pause=3) == [notice]


def test_the_sign_in_code_needs_an_address_that_a_phone_can_reach(
    own_server: Server, new_tab: Callable[..., Tab]
) -> None:
    tab = new_tab(own_server).sign_in()
    tab.follow("Settings")
    tab.button("Show the code").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("A phone cannot reach")
    tab.button("Close").click()

    own_server.configure(server={"public_url": "https://dalang.example"})
    wait_for(lambda: "example" in own_server.call("POST", "/auth/links?public=true")["url"])
    tab.button("Show the code").click()
    expect(tab.page.get_by_role("img", name="Sign-in code")).to_be_visible()
    expect(tab.page.get_by_role("dialog")).to_contain_text("https://dalang.example")
    tab.audit()


def test_a_pasted_image_reaches_the_agent_and_the_puppet_follows_the_icon(
    server: Server, project: str, new_tab: Callable[..., Tab]
) -> None:
    tab = new_tab(server, "phone").sign_in()
    tab.go("/settings")
    puppet = tab.page.locator(".puppet")
    expect(puppet).to_have_count(0)
    tab.page.get_by_label("The puppet").check()

    tab.follow("Tasks")
    tab.button("New task").first.click()
    form = tab.page.get_by_role("dialog")
    form.get_by_label("Project", exact=True).select_option(project)
    tab.field("Title").fill("Match the picture")
    tab.field("Details").fill(
        'head -c 4 "$(tail -n 1 "$DALANG_PROMPT_FILE")"; dalang ask Like; exit'
    )
    tab.field("Details").evaluate(PASTE, "image/svg+xml")
    expect(form).to_contain_text("<b>shot</b> is not a PNG")
    tab.field("Details").evaluate(PASTE, "image/png")
    expect(tab.button("Remove <b>shot</b>")).to_be_visible()
    tab.audit()
    tab.button("Add and start").click()
    tab.wait_terminal("PNG")
    tab.wait_status("Needs you")
    tone = puppet.get_attribute("data-tone")
    assert tone in ("attention", "failed")  # the server may hold other tests' failures
    expect(tab.page.locator("link[rel=icon]")).to_have_attribute("href", f"/icons/{tone}.svg")
    tab.view("Details")
    expect(tab.page.get_by_alt_text("Image 1 of the task")).to_have_js_property("naturalWidth", 192)
