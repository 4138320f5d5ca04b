"""A crew, from its founding to a wrap-up, on the Crew page."""

import pytest
from playwright.sync_api import expect

from dalang.crew import context
from dalang.crew.blueprint.documents import PATHS
from tests.support.crews import ARCHITECTURE, PROPOSAL, Crew, Specialist
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.mark.long
def test_a_crew_is_founded_and_run_from_the_cockpit(server, repo, new_tab):
    repo.commit({"src/api/app.py": "api\n", "src/[id].js": "page\n"})
    crew = Crew(server, server.add_project(repo))
    tab = new_tab(server).sign_in()
    page = tab.page

    def act(prefix, action):
        page.get_by_role("group", name=prefix).get_by_role("button").click()
        page.get_by_role("menuitem", name=action).click()

    tab.go(f"/crew?project={crew.project}")
    tab.button("Set up a crew").click()
    tab.field("Agent").select_option("listener")
    tab.button("Begin").click()
    tab.sees("Step 1 of 2")
    overview = Specialist(crew, "overview-")
    overview.tree.write({PATHS["spec"]: "# Fences\n"})
    tab.button("Read it").click()
    tab.sees("Fences")
    tab.button("Agree").click()
    tab.sees("Step 2 of 2")
    overview.tool("check_inbox")
    overview.tree.write({PATHS["architecture"]: ARCHITECTURE, PATHS["proposal"]: PROPOSAL})
    expect(page.get_by_role("img", name="Diagram: C4Container")).to_be_visible()
    tab.button("Accept").click()
    wait_for(lambda: ".dalang/ownership.yaml" in repo.files())

    crew.call("PATCH", "/specialists/api-", {"role": HOSTILE})
    api, _ = crew.spawn("api-"), crew.spawn("web-")
    api.tree.write({"src/[id].js": "mine\n", context.PATH: "# Round half to even\n"})
    api.tool("send_message", to="user", subject=HOSTILE, body="<script>alert(2)</script> Why?")
    api.tool("claim", name="staging")
    api.tool("report_issue", title=HOSTILE)
    for prefix in ("api-", "web-"):
        page.get_by_role("group", name=prefix).get_by_role("link").click()
    expect(page.locator(".xterm-rows")).to_have_count(2)
    page.reload()
    expect(page.locator(".xterm-rows")).to_have_count(2)
    tab.audit()

    tab.view("Mail")
    page.get_by_role("link", name=HOSTILE, exact=True).click()
    tab.field("Your reply").fill("Because.")
    tab.button("Reply").click()
    wait_for(lambda: "Because." in api.heard())
    assert crew.get()["unread"] == 0
    tab.view("Ownership")
    tab.button("Approve").click()
    crew.wait("api-", trespasses=[])
    act("api-", "Context document")
    tab.sees("Round half to even")
    tab.view("Claims")
    tab.sees("staging")
    tab.view("Issues")
    tab.button("Resolve").click()
    tab.sees("Resolved")
    tab.view("Git")
    page.get_by_role("link", name="Start", exact=True).click()
    expect(page.locator(".diff-code-insert")).to_have_text("# Sample")
    tab.view("Worktrees")
    expect(page.get_by_role("list", name="Worktrees")).to_contain_text("web-")
    tab.view("Docs")
    tab.field("Search the docs").fill("fences")
    page.get_by_role("navigation", name="Documents").get_by_role("link", name="Fences").click()
    expect(page.get_by_role("heading", name="Fences")).to_be_visible()
    expect(page.get_by_role("navigation", name="Specialists")).to_be_visible()

    task = server.post("/tasks", project=crew.project, title="Mend src/api/app.py")
    tab.go(f"/tasks/{task['id']}")
    tab.button("More actions").click()
    page.get_by_role("menuitem", name="Give to a specialist").click()
    tab.button("Give").click()
    tab.wait_status("With api-")
    expect(tab.button("Start")).to_have_count(0)
    page.get_by_role("link", name="Go to api-").click()

    phone = new_tab(server, "phone").sign_in()
    phone.go(f"/crew?project={crew.project}")
    phone.sees(HOSTILE)
    phone.audit()

    act("api-", "Wrap up")
    tab.button("Wrap up").click()
    expect(page.get_by_role("group", name="api-")).to_contain_text("Exited")
    assert repo.read("src/[id].js") == "mine\n"
    assert server.get(f"/tasks/{task['id']}")["stage"] == "done"
