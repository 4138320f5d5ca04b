import pytest
from playwright.sync_api import expect

from tests.support.help_desk import PNG, HelpDesk
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.long]
MARKUP = "<img src=x onerror=alert(1)>"


def test_a_strangers_ticket_is_fixed_and_their_link_says_so(gateway, repo, new_tab):
    desk = HelpDesk(gateway, repo, help_center=False)
    admin = new_tab(gateway).sign_in()
    admin.go(f"/triage?project={desk.project}")
    admin.button("Sources").click()
    admin.page.get_by_label("A public help center").check()
    admin.button("Save").click()
    address = admin.page.get_by_role("link", name=f"/help/{desk.project}").get_attribute("href")

    stranger = new_tab(gateway, "phone")
    stranger.page.goto(address)
    stranger.field("Summary").fill(f"The cart is empty {MARKUP}")
    stranger.field("Details").fill("It forgets what I put in.")
    files = {"shot.png": PNG, "page.txt": b"<script>alert(1)</script>", "icon.svg": b"<svg/>"}
    stranger.page.locator("[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/html", "buffer": data} for name, data in files.items()]
    )
    stranger.sees("icon.svg cannot be attached")
    stranger.button("Remove icon.svg").tap()
    stranger.audit()
    stranger.button("Send").tap()
    stranger.sees("Received")

    admin.page.get_by_role("link", name=f"The cart is empty {MARKUP}").click()
    expect(admin.page.get_by_role("img", name="shot.png")).to_have_js_property("naturalWidth", 1)
    with admin.page.expect_download():  # even when its address is opened as a page
        admin.page.get_by_role("link", name="page.txt").evaluate("a => location.assign(a.href)")
    admin.button("Accept").click()
    admin.field("Title of the task").fill("Keep the cart")
    admin.button("Approve and start").click()
    stranger.sees("In progress")
    admin.sees("Task: Ready to land")
    admin.page.get_by_role("link", name="Open the task").click()
    admin.button("Land").click()
    stranger.sees("The fix has landed.")
    assert "It forgets what I put in." in next(repo.path.glob("told-*")).read_text()


def test_two_browsers_move_cards_at_once_and_agree(gateway, repo, new_tab):
    project = gateway.add_project(repo)
    dated = {"start_date": "2027-03-13", "due_date": "2027-03-15"}
    for title, dates in {"Dig": {}, "Sow": {"due_date": "2027-03-01"}, "Weed": dated}.items():
        gateway.post("/cards", title=title, project=project, **dates)
    east = new_tab(gateway, timezone_id="Pacific/Kiritimati").sign_in()
    west = new_tab(gateway, "phone", timezone_id="America/Los_Angeles").sign_in()
    for tab in (east, west):
        tab.go(f"/team?project={project}")

    def column(tab, name):
        return tab.page.get_by_role("region", name=name)

    def middle(locator):
        box = locator.bounding_box()
        return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}

    def agree(**columns):
        for name, titles in columns.items():
            asked = {"project": project, "column": name}
            wait_for(lambda: [c["title"] for c in gateway.get("/cards", **asked)] == titles)  # noqa: B023
            for tab in (east, west):
                expect(column(tab, name).locator(".row-link")).to_have_text(titles)

    # Each holds a card before either lets go: one by mouse, one by finger.
    east.page.mouse.move(**middle(east.button("Dig")))
    east.page.mouse.down()
    east.page.mouse.move(**middle(column(east, "Doing")), steps=4)
    expect(column(east, "Doing")).to_contain_text("Dig")
    finger = west.page.context.new_cdp_session(west.page)

    def touch(kind, *points):
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points)})

    touch("touchStart", grip := middle(west.button("Move Weed")))
    for step in (20, 60, 100):
        touch("touchMove", grip | {"y": grip["y"] + step})
        expect(west.page.locator("[data-dnd-dragging]")).to_be_visible()
    expect(column(west, "Backlog").locator(".row-link").first).to_have_text("Sow")
    east.page.mouse.up()
    touch("touchEnd")
    agree(backlog=["Sow", "Weed"], doing=["Dig"])

    east.button("Move Dig").press("Space")
    expect(east.page.locator("[data-dnd-dragging]")).to_be_visible()
    east.page.keyboard.press("ArrowDown")  # the only card lower down is in another column
    east.page.keyboard.press("ArrowRight")
    expect(column(east, "Review")).to_contain_text("Dig")
    east.page.keyboard.press("Space")
    agree(doing=[], review=["Dig"])

    west.button("Sow").tap()
    west.field("Start").fill("2027-03-04")
    west.button("Make a task").tap()
    west.button("Make the task").tap()
    east.sees("Task: Not started")
    west.audit()

    for tab in (east, west):
        tab.page.get_by_role("radio", name="Timeline").click()
        weed = tab.page.get_by_role("img", name="Weed. Mar 13, 2027 → Mar 15, 2027")
        expect(weed).to_have_attribute("style", "left: 80%; width: 20%;")
        sow = tab.page.get_by_role("img", name="Mar 4, 2027 → Mar 1, 2027. Backlog. Due before")
        assert sow.evaluate("bar => bar.style.left") == "0%"
        expect(column(tab, "Unscheduled")).to_contain_text("Dig")
    east.page.get_by_role("radio", name="By project").click()
    expect(east.field("Project filter")).to_be_disabled()
    expect(east.field("Project filter")).to_have_value(project)
    east.sees("Reversed dates")
