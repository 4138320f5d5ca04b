import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.long]


def test_read_merge_clean_up_and_write_the_changelog(server, project, repo, new_tab):
    start = repo.commit({"docs/guide.md": "# <b>Guide\n\nSee [the app](../app.py).\n"})
    repo.commit({"app.py": "def run(): ...\n"}, "Add <i>the</i> app")
    tab = new_tab(server).sign_in()
    page = tab.page

    tab.go(f"/code?project={project}&path=docs/guide.md")
    page.get_by_role("link", name="the app").click()
    expect(page.locator(".source .keyword")).to_have_text("def")

    tab.view("Graph")
    tab.sees("Add <i>the</i> app")
    repo.commit_aside("topic", start, {"notes.md": "# Fresh notes\n"})
    page.get_by_role("link", name="Work on topic", exact=True).click()
    tab.button("Preview notes.md").click()
    expect(page.get_by_role("heading", name="Fresh notes")).to_be_visible()
    tab.audit()
    tab.button("Actions for Work on topic").click()
    page.get_by_role("menuitem", name="Merge into").click()
    tab.button("Merge").click()
    expect(page.get_by_role("list", name="Commits")).to_contain_text("Merge topic into main")

    tab.view("Branches")
    tab.field("topic").check()
    tab.button("Delete 1 selected").click()
    tab.button("Delete").click()
    tab.button("Done").click()
    assert repo.git("branch", "--list", "topic") == ""

    tab.view("Changelog")
    tab.button("New entry").click()
    page.get_by_role("radio", name="Commits").click()
    tab.field("After").fill(start)
    tab.button("Write it").click()
    tab.sees("This is a plain list.")
    page.reload()
    expect(page.locator(".markdown li").last).to_have_text("Add <i>the</i> app")
    tab.button("Edit").click()
    tab.field("Notes").fill("- Notes now come from notes.md")
    tab.audit()
    tab.button("Save").click()
    expect(page.locator(".markdown li")).to_have_text(["Notes now come from notes.md"])
