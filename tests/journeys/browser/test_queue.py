from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.github import TOKEN, GitHub

pytestmark = [pytest.mark.slow, pytest.mark.long]

#: Does what its task says. Sent back, it settles the conflict or takes the reviewer's word.
AGENT = """
if grep -q 'could not land' "$DALANG_PROMPT_FILE"; then echo both > cart.py; git add cart.py
elif grep -q 'in pull request' "$DALANG_PROMPT_FILE"; then echo kinder >> notes
else eval "$(tail -n +2 "$DALANG_PROMPT_FILE")"; fi
"""


@pytest.fixture
def github(repo):
    with closing(GitHub(repo)) as stand_in:
        yield stand_in


def test_from_the_radar_through_the_queue_to_a_pull_request(new_server, repo, github, new_tab):
    new_server.configure(agents={"script": {"command": ["sh", "-c", AGENT]}})
    server = new_server.start()
    project = server.add_project(repo, verify="echo all green")
    work = {"Coupons": "echo a > cart.py", "<b>VAT</b>": "echo b > cart.py", "Notes": "touch notes"}
    started = [server.start_task(project, body, title=title) for title, body in work.items()]
    _, vat, notes = map(server.wait_done, started)
    tab = new_tab(server, "phone").sign_in()
    page = tab.page

    tab.go("/settings?tab=integrations")
    tab.field("Token").fill(TOKEN)
    tab.field("API address").fill(github.url)
    tab.button("Check and save").tap()
    tab.sees("opened as maintainer")
    tab.go(f"/tasks/{notes['id']}?tab=landing")
    tab.button("Land in another way…").tap()
    page.get_by_role("dialog").get_by_label("Land in").select_option("pull-request")
    tab.button("Open a pull request").tap()
    tab.wait_status("In review")
    github.say(1, "stranger", "<img src=x> Be kinder")
    github.check(1, "lint", "success")
    tab.button("Ask GitHub now").tap()
    tab.sees("<img src=x> Be kinder")
    tab.audit()
    tab.button("Forward to the agent").tap()
    tab.sees("Sent to the agent")

    tab.go("/queue")
    radar = page.get_by_role("region", name="Conflict radar")
    expect(radar).to_contain_text("<b>VAT</b> and Coupons")
    expect(radar).to_contain_text("Would conflict")
    tab.sees("#1 into main")
    tab.button("Land all").tap()
    tab.button("Send back to its agent").wait_for()
    tab.button("Show log").first.tap()
    tab.sees("all green")
    tab.audit()
    tab.button("Send back to its agent").tap()
    server.wait_landing(vat, "landed")
    expect(radar).to_contain_text("No task changes the same file")
    row = page.get_by_role("listitem").filter(has_text="<b>VAT</b>")
    row.get_by_role("button", name="Revert").tap()
    page.get_by_role("dialog").get_by_role("button", name="Revert").tap()
    tab.sees("Reverted")
    assert repo.read("cart.py") == "a\n"

    tab.go(f"/projects/{project}")
    tab.field("Land in").select_option("pull-request")
    tab.button("Save the policy").tap()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert server.get(f"/projects/{project}/landing-policy")["own"] == ["destination"]
