import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_a_token_files_a_task_and_the_owner_approves_it(own_server, repo, new_tab):
    server, project = own_server, own_server.add_project(repo)
    tab = new_tab(server).sign_in()
    dialog = tab.page.get_by_role("dialog")
    tab.follow("Settings")
    tab.page.get_by_role("link", name="Manage access").click()
    tab.button("New user").click()
    tab.field("Email").fill("ann@example.com")
    tab.field("Password").fill("long enough")
    tab.button("Save").click()
    tab.button("Actions for ann@example.com").click()
    tab.page.get_by_role("menuitem", name="Disable").click()
    tab.sees("Disabled")

    tab.page.get_by_role("radio", name="Tokens").click()
    tab.button("New token").click()
    tab.field("Name").fill("filer")
    dialog.get_by_role("checkbox", name="tasks:write").check()
    tab.audit()
    tab.button("Make the token").click()
    filer = server.client(dialog.locator("pre").inner_text())
    tab.button("I have copied it").click()
    new = {"project": project, "title": "From outside", "body": "touch approved"}
    task = filer.post("/api/tasks", json=new).json()
    assert filer.post(f"/api/tasks/{task['id']}/start").status_code == 403
    tab.page.get_by_role("radio", name="Audit log").click()
    tab.field("Who").fill("filer")
    expect(tab.page.get_by_role("main").get_by_role("listitem")).to_have_count(2)
    tab.sees("runs:spawn")

    tab.follow("Inbox")
    tab.page.get_by_role("link", name="Read it").click()
    tab.wait_status("Needs approval")
    tab.sees("touch approved")
    tab.button("Approve and start").click()
    tab.wait_status("Ready to land")
