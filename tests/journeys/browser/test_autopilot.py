import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


@pytest.mark.long
def test_switching_autopilot_on_works_through_the_backlog(own_server, repo, new_tab):
    server, project = own_server, own_server.add_project(repo, verify="true")
    first = server.post("/tasks", project=project, title="Lay the path", body="touch path")
    asking = server.post("/tasks", project=project, title="Dig", body="dalang ask Where")
    server.post("/tasks", project=project, title="<b>Plant</b>", after=[asking["id"]])
    tab = new_tab(server, "phone", timezone_id="Pacific/Kiritimati").sign_in()
    tab.go("/autopilot")

    cap = tab.field("Maximum concurrent runs")
    expect(cap).to_have_value("")
    server.call("PUT", f"/projects/{project}/autopilot", json={"enabled": False, "max_runs": 5})
    expect(cap).to_have_value("5")  # or the form would put the old value back
    cap.fill("2")
    tab.page.get_by_label("Land each task").check()
    tab.button("Switch on").tap()

    server.wait_landing(first, "landed")
    tab.sees("<b>Plant</b>")
    tab.sees(f"It comes after “Dig” ({asking['id']}), which is not done.")
    tab.sees("1 task landed; 1 thing needs you.")
    tab.button("Pause all automation").tap()
    tab.button("New job").tap()
    tab.field("Title").fill("Weed")
    tab.expected.append("422")
    tab.field("When").fill("25:00")
    tab.field("When").press("Enter")
    expect(tab.page.get_by_role("alert")).to_have_text("“When” is not a time of day.")
    tab.field("When").fill("2:30 pm")
    tab.field("Time zone").fill("Asia/Jakarta")
    tab.page.get_by_role("dialog").get_by_role("button", name="Save").tap()
    tab.sees("02:30 PM GMT+7")
    tab.button("Actions for Weed").tap()
    tab.page.get_by_role("menuitem", name="Fire now").tap()
    tab.sees("Waiting to start")
    tab.audit()
    tab.button("Switch all off").tap()
    expect(tab.button("Switch on")).to_be_visible()

    tab.go("/tasks?view=graph")
    tab.button("Import").tap()
    tab.field("Tasks").fill("- [ ] Water\n  after: Digg")
    expect(tab.button("Fix 1 line first")).to_be_disabled()
    tab.field("Tasks").fill("- [ ] Water\n  after: Dig")
    tab.button("Add 1 task").tap()
    expect(tab.page.locator(".task-graph path")).to_have_count(2)
    tab.audit()
    tab.page.get_by_role("link", name="Water").tap()
    tab.sees("Not done")
    tab.button("Do not wait for Dig").tap()
    tab.sees("It can start at any time.")

    tab.go("/tasks?dated=started&from=2001-02-03&to=2001-02-30")
    tab.sees("Dig")
    expect(tab.page.get_by_role("main")).not_to_contain_text("Plant")
    tab.audit()
    with tab.page.expect_request("**/tasks?*started_to=2001-02-04*timezone=Pacific%2FKiritimati*"):
        tab.field("Last day").fill("2001-02-04")
    tab.sees("No task matches")
