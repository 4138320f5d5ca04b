from collections.abc import Callable

import pytest
from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.stand_in import StandIn, install_stand_in
from tests.support.talk import Talk
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

PLAN = """# Move sessions to Redis

Sessions live in process memory, so a restart signs everybody out. <img src=x onerror=alert(1)>

1. Add a `SessionStore` interface in `auth/store.py`
2. Write the Redis store, with a **30 day** expiry

| File | Change |
|---|---|
| `auth/store.py` | new |
"""


def test_a_plan_is_read_and_sent_back_from_the_inbox(
    new_server: Server, repo: Repo, new_tab: Callable[..., Tab]
) -> None:
    install_stand_in(server := new_server)
    project = server.start().add_project(repo)
    task = server.start_task(project, "Use Redis", "Use Redis", agent="claude", plan_first=True)
    StandIn(server, project, task=task).fire("Stop", last_assistant_message=PLAN)
    talk = Talk(server, task)
    question = talk.question()

    (tab := new_tab(server, "phone")).sign_in().go("/inbox")
    expect(tab.page.get_by_role("heading", name="Move sessions to Redis")).to_be_visible()
    tab.audit()
    tab.field("Comments on the plan").fill("Keep the cookie format")
    tab.button("Send back").click()
    talk.wait_question(question, answer="Send back", reason="Keep the cookie format")


def test_a_new_task_can_wait_for_its_plan(
    new_server: Server, repo: Repo, new_tab: Callable[..., Tab]
) -> None:
    install_stand_in(server := new_server)
    server.start().add_project(repo)
    (tab := new_tab(server)).sign_in().go("/tasks")
    tab.button("New task").first.click()
    form = tab.page.get_by_role("dialog")
    form.get_by_label("Title").fill("Use Redis")
    form.get_by_label("Agent").select_option("claude")
    form.get_by_label("Plan first").check()
    tab.button("Add to backlog").click()
    [task] = wait_for(lambda: server.get("/tasks"))
    assert server.task(task)["plan_first"]
