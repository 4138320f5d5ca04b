import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_switching_autopilot_on_works_through_the_backlog(own_server, repo, new_tab):
    server, project = own_server, own_server.add_project(repo, verify="true")
    first = server.post("/tasks", project=project, title="Lay the path", body="touch path")
    asking = server.post("/tasks", project=project, title="Dig", body="dalang ask Where")
    server.post("/tasks", project=project, title="<b>Plant</b>", after=[asking["id"]])
    tab = new_tab(server, "phone").sign_in()
    tab.go("/autopilot")

    tab.field("Live runs at most").fill("2")
    tab.page.get_by_label("Land each task").check()
    tab.button("Switch on").tap()

    server.wait_landing(first, "landed")
    tab.sees("<b>Plant</b>")
    tab.sees(f"It comes after task {asking['id']}, which is not done.")
    tab.audit()
    tab.button("Switch all off").tap()
    expect(tab.button("Switch on")).to_be_visible()

    tab.go("/tasks?dated=started&from=2001-02-03&to=2001-02-30")
    tab.sees("Dig")
    expect(tab.page.get_by_role("main")).not_to_contain_text("Plant")
    tab.audit()
    tab.field("Last day").fill("2001-02-04")
    tab.sees("No task matches")
