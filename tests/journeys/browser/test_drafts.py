"""Text that was typed into the page is there again, whatever came between."""

import pytest
from playwright.sync_api import expect

from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

STORED = "JSON.stringify([{ ...localStorage }, { ...sessionStorage }])"
IMAGES_STORED = """new Promise((resolve) => {
    indexedDB.open("dalang.drafts").onsuccess = ({ target }) => {
        const counting = target.result.transaction("files").objectStore("files").count();
        counting.onsuccess = () => resolve(counting.result);
    };
})"""


@pytest.fixture
def tab(server, project, new_tab):
    return new_tab(server).sign_in()


def open_new_task(tab):
    tab.go("/tasks")
    tab.button("New task").first.click()


def test_a_closed_dialog_keeps_its_text_until_the_task_is_added(tab, server):
    open_new_task(tab)
    tab.field("Title").fill("Kept title")
    tab.page.keyboard.press("Escape")
    tab.button("New task").first.click()
    expect(tab.field("Title")).to_have_value("Kept title")
    tab.audit()
    tab.button("Add to backlog").click()
    tab.sees("Kept title")
    assert "Kept title" not in tab.page.evaluate(STORED)


def test_a_lost_reply_and_a_double_click_add_one_task(tab, server, project):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    tab.expected += ["ERR_FAILED", "422"]
    open_new_task(tab)
    tab.page.get_by_role("dialog").get_by_label("Project", exact=True).select_option(project)
    tab.field("Title").fill("Only once")
    tab.page.route("**/api/tasks", lose_the_reply, times=1)
    tab.button("Add to backlog").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("Cannot reach the server")

    # The page is opened again while the server is still away, and comes up by itself.
    tab.page.route("**/api/auth/status", lambda route: route.abort(), times=1)
    open_new_task(tab)
    expect(tab.field("Title")).to_have_value("Only once")
    tab.button("Add to backlog").dblclick()
    expect(tab.page.get_by_text("it was not done a second time")).to_be_visible()

    tab.button("New task").first.click()
    tab.field("Title").fill("Frist")
    tab.page.route("**/api/tasks", lose_the_reply, times=1)
    tab.button("Add to backlog").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("Cannot reach the server")
    tab.field("Title").fill("First")
    tab.button("Add to backlog").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("What you sent before did arrive")
    titles = [task["title"] for task in server.get("/tasks", project=project)]
    assert sorted(titles) == ["Frist", "Only once"]


def test_a_reload_brings_back_the_flow_and_the_folded_fields(tab, server, project):
    server.call("PATCH", f"/projects/{project}", json={"verify": "true"})
    open_new_task(tab)
    dialog = tab.page.get_by_role("dialog")
    dialog.get_by_label("Project", exact=True).select_option(project)
    dialog.get_by_label("Flow").select_option("goal")
    tab.field("Details").fill("two\nlines")
    dialog.get_by_text("More options").click()
    tab.field("Constraints").fill("no new packages")
    dialog.locator("[name=land]").check()
    image = {"name": "shot.png", "mimeType": "image/png", "buffer": b"\x89PNG"}
    dialog.locator("[type=file]").set_input_files(image)
    wait_for(lambda: tab.page.evaluate(IMAGES_STORED))
    open_new_task(tab)
    expect(dialog.locator("[name=land]")).to_be_checked()
    expect(dialog.get_by_alt_text("Remove shot.png")).to_be_attached()
    expect(dialog.get_by_label("Flow")).to_have_value("goal")
    expect(tab.field("Details")).to_have_value("two\nlines")
    expect(tab.field("Constraints")).to_have_value("no new packages")


def test_two_tabs_keep_a_task_each(tab):
    open_new_task(tab)
    tab.field("Title").fill("First")
    other = tab.page.context.new_page()
    other.goto(tab.page.url)
    other.get_by_role("button", name="New task").first.click()
    other.get_by_label("Title").fill("Second")
    open_new_task(tab)
    expect(tab.field("Title")).to_have_value("First")


def test_text_outlives_a_session_that_ended_as_it_was_sent(tab):
    tab.expected += ["401", "WebSocket"]
    open_new_task(tab)
    tab.field("Title").fill("After hours")
    tab.page.context.clear_cookies()
    tab.button("Add to backlog").click()
    expect(tab.field("Title")).to_be_hidden()
    open_new_task(tab.sign_in())
    expect(tab.field("Title")).to_have_value("After hours")


def test_an_unsaved_edit_says_so_and_can_be_discarded(tab, project):
    tab.go(f"/projects/{project}")
    tab.field("Verify").fill("make check")
    tab.field("Permissions").select_option("bypass")
    tab.page.reload()
    expect(tab.field("Verify")).to_have_value("make check")
    tab.sees("Your unsent text is back.")
    tab.button("Save").first.scroll_into_view_if_needed()
    expect(tab.page.get_by_text("Not saved yet: Permissions, Verify.")).to_be_in_viewport()
    tab.button("Discard").click()
    expect(tab.field("Verify")).to_have_value("")
    assert "make check" not in tab.page.evaluate(STORED)


def test_a_message_outlives_a_reload_and_goes_once_it_is_sent(tab, server, project):
    task = server.start_task(project, "Listen", agent="listener")
    tab.go(f"/tasks/{task['id']}")
    box = tab.field("Message to the agent")
    box.fill("Mind the gap")
    tab.page.reload()
    expect(box).to_have_value("Mind the gap")
    box.press("Enter")
    expect(box).to_have_value("")
    assert "Mind the gap" not in tab.page.evaluate(STORED)


def test_an_answer_outlives_a_reload(tab, server, project):
    task = server.start_task(project, "dalang ask 'Which colour?'")
    tab.go(f"/tasks/{task['id']}")
    tab.field("Your answer").fill("sea green")
    tab.page.reload()
    expect(tab.field("Your answer")).to_have_value("sea green")
    expect(tab.button("Answer")).to_be_enabled()

    server.post(f"/runs/{task['run_id']}/stop")
    expect(tab.field("Your answer")).to_be_hidden()
    tab.page.get_by_role("button", name="Find").click()
    tab.page.get_by_role("option", name="Unsent text").click()
    expect(tab.page.get_by_role("dialog", name="Unsent text")).to_contain_text("sea green")


def test_a_review_comment_comes_back_on_its_line(tab, server, project):
    task = server.finish_task(project, "printf 'one\\ntwo\\n' > notes")
    tab.go(f"/tasks/{task['id']}?tab=changes")
    tab.page.locator(".diff-code", has_text="two").click()
    tab.field("Comment on line 2").fill("Why two?")
    tab.view("Activity")
    tab.view("Changes")
    expect(tab.field("Comment on line 2")).to_have_value("Why two?")
    tab.page.reload()
    expect(tab.field("Comment on line 2")).to_have_value("Why two?")


def test_secrets_are_not_stored(tab):
    tab.go("/settings?tab=integrations")
    tab.button("New webhook").click()
    dialog = tab.page.get_by_role("dialog")
    tab.field("Address").fill("https://chat.example/hunter2")
    dialog.get_by_label("Private addresses").fill("chat.internal")
    tab.go("/access")
    tab.button("New user").click()
    dialog.get_by_label("Password").fill("hunter2hunter2")
    dialog.get_by_label("Email").fill("ayu@example.com")
    stored = tab.page.evaluate(STORED)
    assert "chat.internal" in stored
    assert "ayu@example.com" in stored
    assert "hunter2" not in stored


def test_signing_out_leaves_no_text_behind(tab, project):
    tab.go(f"/projects/{project}")
    tab.field("Verify").fill("make check")
    tab.go("/settings")
    tab.sign_out()
    assert "make check" not in tab.page.evaluate(STORED)
