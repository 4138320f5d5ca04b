import json

import pytest
from playwright.sync_api import expect

from tests.support.stand_in import StandIn, install_stand_in, reply_line

pytestmark = pytest.mark.slow


def test_the_usage_page_shows_cost_and_limits_and_a_budget_pauses_a_task(new_server, repo, new_tab):
    install_stand_in(new_server)
    new_server.configure(checkpoints={"pause_timeout": 1})
    server = new_server.start()
    agent = StandIn(server, server.add_project(repo), "<b>Paint</b> the fence")
    agent.append(reply_line("a", "claude-sonnet-4-6", 100_000, 100_000))
    agent.append(reply_line("b", "brand-new", 500, 0))
    status = {"transcript_path": "", "rate_limits": {"five_hour": {"used_percentage": 85}}}
    (agent.folder / "claude-status.json").write_text(json.dumps(status))
    tab = new_tab(server, "phone").sign_in()

    tab.page.get_by_role("link", name="claude: 85% of 5 h").tap()
    tab.sees("$1.80 + unpriced")
    tab.sees("<b>Paint</b> the fence")
    tab.button("Set a budget").tap()
    tab.field("Dollars").fill("1")
    tab.button("Save").tap()

    tab.sees("Over budget")
    server.wait_status(agent.task, "parked")
    tab.audit()
    tab.button("Set a budget").tap()
    expect(tab.page.get_by_role("dialog")).to_contain_text("a budget of $1.00 a day already")
    expect(tab.button("Replace")).to_be_visible()
    tab.audit()

    tab.go("/inbox")
    tab.sees("is spent")
    expect(tab.button("Resume")).to_have_count(0)
    tab.audit()
    tab.page.get_by_role("link", name="Open the task").tap()
    tab.wait_status("Paused")
    server.call("PUT", "/settings/automation.paused", json={"value": True})
    server.call("PUT", "/settings/usage.day_budget", json={"value": 100})
    expect(tab.button("Resume")).to_be_visible()
