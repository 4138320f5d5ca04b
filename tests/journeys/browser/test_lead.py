import json

import pytest
from playwright.sync_api import expect

from tests.support.lead import ProgramLead

pytestmark = pytest.mark.slow

TRY = """case $DALANG_MODEL in
  tidy) echo 'def count(items): return len(items)' > count.py ;;
  *) printf 'def count(items):\\n    return 0\\n' > count.py ;;
esac"""


@pytest.mark.long
def test_overruling_the_lead_then_picking_a_reviewed_attempt(new_server, repo, tmp_path, new_tab):
    lead = ProgramLead(new_server, tmp_path / "lead")
    lead.when_asked("fence", "<b>Blue", missing="What colour is the house?")
    finding = {"path": "count.py", "line": 1, "severity": "minor", "text": "Add a docstring."}
    review = json.dumps({"summary": "It does the task.", "findings": [finding]})
    new_server.configure(agents={"critic": {"command": ["echo", review]}})
    server = new_server.start()
    project = server.add_project(repo, verify="grep -q len count.py")
    ask = "dalang ask 'Which colour for the fence?' --choice Red --choice '<b>Blue'; sleep 600"
    asking = server.start_task(project, ask, title="Paint the fence")
    task = server.post("/tasks", project=project, title="Count the items", body=TRY)
    tab = new_tab(server, "phone").sign_in()

    tab.go("/lead")
    tab.button("Switch on").tap()
    tab.sees("It asks you: What colour is the house?")
    tab.sees("<b>Blue")
    tab.audit()
    tab.button("Overrule").tap()
    tab.page.get_by_role("radio", name="Red").check()
    tab.button("Send").tap()
    tab.sees("Overruled")
    assert server.get(f"/runs/{asking['run_id']}/messages")[0]["text"].endswith("My answer: Red")
    tab.button("Pause").tap()
    expect(tab.page.get_by_role("status", name="Lead status")).to_have_text("Paused")

    tab.go(f"/tasks/{task['id']}?tab=attempts")
    tab.button("Choose agents").tap()
    tab.page.get_by_role("group", name="Attempt 2").get_by_label("Model").fill("tidy")
    tab.button("Start 2 attempts").tap()
    tab.wait_status("Pick an attempt")
    tab.sees("Tests failed")
    tab.sees("return len(items)")
    tab.audit()

    tab.page.get_by_role("link", name="Attempt 2").tap()
    tab.view("Changes")
    tab.button("Ask for a review").tap()
    tab.field("Agent").select_option("critic")
    tab.button("Review").tap()
    expect(tab.page.get_by_role("article", name="Comment on count.py:1")).to_contain_text("critic")
    tab.audit()
    tab.page.get_by_role("link", name="One of several attempts").tap()
    tab.sees("Best first")
    tab.button("Land this one").first.tap()
    tab.wait_status("Landed")
    assert "len(items)" in (repo.path / "count.py").read_text()

    lead.when_asked("Count what", "Lines")
    asked = {"question": "Count what?", "options": ["Lines", "Words"], "task": task["id"]}
    server.call("PUT", "/settings/lead.paused", json={"value": False})
    server.call("PATCH", f"/projects/{project}", json={"verify": "true"})
    server.post("/lead/ask", project=project, **asked)
    tab.go("/lead")
    tab.page.get_by_role("article", name="Count what?").get_by_role("button").tap()
    tab.page.get_by_role("radio", name="Words").check()
    tab.field("Its task has landed already").select_option("Revert its work")
    tab.audit()
    tab.button("Send").tap()
    server.wait_landing(task, "reverted")
