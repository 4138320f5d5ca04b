"""Comment on a line, have the agent fix it, try the result, and land it."""

import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.agent_steps import PHASE_DONE
from tests.support.browser import SCREENS, Tab
from tests.support.real_agents import RealAgent
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>"
AGENT = f"""\
if [ ! -e fence.py ]; then
  printf '# {HOSTILE}\\ncolour = "red"\\n' > fence.py; echo Gloss > finish.txt; exit
fi
line=$(grep '^Make it ' "$DALANG_PROMPT_FILE")
printf '# {HOSTILE}\\ncolour = "%s"\\n' "${{line#Make it }}" > fence.py
"""


@pytest.mark.parametrize("screen", SCREENS)
def test_comment_fix_land(
    new_server: Server, repo: Repo, new_tab: Callable[..., Tab], screen: str
) -> None:
    new_server.configure(agents={"script": {"kind": "command", "command": ["sh", "-c", AGENT]}})
    server = new_server.start()
    task = server.finish_task(server.add_project(repo), "In red", title="Paint the fence")
    tab = new_tab(server, screen).sign_in()
    tab.expected.append("409")
    tab.go(f"/tasks/{task['id']}?tab=changes")
    if screen == "phone":
        tab.page.locator(".diff-code-insert", has_text="colour").tap()
        tab.field("Comment on line 2").fill(HOSTILE)
        tab.audit()
        tab.button("Save comment").tap()
    else:
        tab.button("Comment on fence.py").press("Enter")
        tab.field("Comment on line 1").fill(HOSTILE)
        tab.page.keyboard.press("Alt+ArrowDown")
        tab.field("Comment on line 2").press("Control+Enter")
    comment = tab.page.get_by_role("article", name="Comment on fence.py:2")
    expect(comment).to_contain_text(HOSTILE)
    tab.page.reload()
    tab.button("Edit comment").click()
    tab.field("Comment on line 2").fill("Make it blue")
    tab.button("Save comment").click()
    expect(comment).to_contain_text("Make it blue")
    tab.audit()

    tab.button("Send to the agent").click()
    tab.button("Resume and send").click()
    tab.page.get_by_role("radio", name="Since I last looked").click()
    expect(tab.page.locator(".diff-code-insert")).to_have_text(['colour = "blue"'])
    expect(tab.page.locator(".diff-code-delete")).to_have_text(['colour = "red"'])
    tab.page.get_by_text("1 comment, 1 outdated").click()
    expect(comment).to_contain_text('colour = "red"')
    tab.audit()
    tab.button("Mark seen").click()
    tab.sees("Nothing new")

    tab.page.get_by_role("radio", name="All").click()
    tab.button("Edit finish.txt").click()
    tab.field("Text of finish.txt").fill("Matt")
    Path(server.task(task)["worktree"], "finish.txt").write_text("Satin\n")
    tab.button("Save").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("has changed since you opened it")
    tab.audit()
    tab.button("Replace it with mine").click()
    expect(tab.page.get_by_role("dialog")).to_have_count(0)

    tab.button("Land").click()
    tab.button("Land unverified").click()
    tab.wait_status("Landed, unverified")
    assert repo.show("main", "fence.py").endswith('colour = "blue"')
    assert repo.show("main", "finish.txt") == "Matt"
    late = {"path": "fence.py", "line": 1, "quote": "", "text": "Too late"}
    server.post(f"/tasks/{task['id']}/comments", **late)
    tab.view("Changes")
    expect(tab.button("Send to the agent")).to_be_visible()  # as a follow-up
    tab.audit()


@pytest.mark.parametrize("real_agent", ["claude"], indirect=True)
def test_comments_reach_a_real_agent_that_was_stopped(real_agent: RealAgent, repo: Repo) -> None:
    server, model = real_agent.server, real_agent.model
    model.when(r"fence.txt:1\s+> red\s+Blue", {"shell": "echo blue > fence.txt"}, {"say": "Done."})
    model.when("Paint it", {"shell": "echo red > fence.txt"}, PHASE_DONE, {"say": "It is red."})
    task = server.finish_task(server.add_project(repo), "Paint it", title="Paint it")
    server.post(f"/runs/{task['run_id']}/stop")

    url = f"/tasks/{task['id']}/comments"
    server.post(url, path="fence.txt", line=1, quote="red", text="Blue, please")
    server.post(f"{url}/send", resume=True)
    server.wait_done(task)
    assert [(c["delivery"], c["outdated"]) for c in server.get(url)] == [("delivered", True)]
    assert server.land(task)["state"] == "landed"
    assert repo.show("main", "fence.txt") == "blue"


def test_a_preview_page_gets_no_cookie_and_no_api(
    server: Server, repo: Repo, new_tab: Callable[..., Tab]
) -> None:
    command = f"{sys.executable} -u {Path(__file__).with_name('preview_site.py')}"
    task = server.finish_task(server.add_project(repo, preview=command), "true")
    tab = new_tab(server).sign_in()
    tab.go(f"/tasks/{task['id']}?tab=preview")
    tab.button("Start preview").click()
    with tab.page.context.expect_page() as opened:
        tab.page.get_by_role("link", name="Open preview").click()
    site = opened.value
    expect(site.locator("body")).to_have_text("cookie: None")
    site.goto(f"{site.url}api/own")
    expect(site.locator("body")).to_have_text("cookie: None")

    # Even under the control room's own host name.
    site.goto(f"http://127.0.0.1:{task['port']}/api/tasks")
    expect(site.locator("body")).to_have_text("cookie: None")
    post = "url => fetch(url, {method: 'POST', credentials: 'include'}).catch(String)"
    site.evaluate(post, f"{server.url}/api/tasks/{task['id']}/preview/stop")
    site.evaluate("url => { location.href = url }", f"{server.url}/api/tasks")
    expect(site.locator("body")).to_contain_text("bad_origin")
    assert server.get(f"/tasks/{task['id']}/preview")["state"] == "listening"

    tab.page.bring_to_front()
    expect(tab.page.get_by_role("log", name="Preview log")).to_contain_text("GET /api/own")
    tab.audit()
    tab.button("Stop preview").click()
    wait_for(lambda: not server.running(command.split()[-1]))
