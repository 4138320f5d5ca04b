"""Reading a conversation on the page, and taking part in it."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import acp_agent
from tests.support.browser import PICTURE, SCREENS
from tests.support.stand_in import StandIn, install_stand_in
from tests.support.talk import Talk
from tests.support.transcript import calls, edits, hears, of_subagent, returns, says

UNSAFE = "<img src=x onerror=alert(1)> ![far](https://example.com/a.png) [go](javascript:alert(1))"


@pytest.fixture
def agent(own_server, repo):
    install_stand_in(own_server)
    return StandIn(own_server, own_server.add_project(repo))


def conversation(tab):
    return tab.page.get_by_role("region", name="Conversation")


def unfold(tab, name):
    conversation(tab).get_by_role("button", name=name).click()


def test_calls_are_folded_and_open_to_all_that_they_did(agent, new_tab):
    output = "start\n" * 400 + "the middle\n" + "end\n" * 400
    agent.append(says("Looked around."), of_subagent(agent, "sub"))
    agent.append(
        hears("Paint it.\n" * 20)
        + says(f"**Bold** {UNSAFE}")
        + (calls("make", command="make") + returns("make", output, failed=True))
        + edits("edit", "fence.txt", "-red", "+blue")
        + (calls("sub", "Agent", description="Explore") + returns("sub", "Found it."))
        + calls("slow", command="sleep 9")
    )
    for screen in SCREENS:
        (tab := new_tab(agent.server, screen)).sign_in().go(f"/tasks/{agent.task['id']}")
        talk = conversation(tab)
        expect(talk.locator(".words strong")).to_have_text("Bold")
        expect(talk).to_contain_text("<img src=x onerror=alert(1)> far go")
        expect(talk.locator(".words :is(img, a)")).to_have_count(0)
        unfold(tab, "Show all")
        unfold(tab, "4 calls sleep 9 1 failed 1 running")
        unfold(tab, "Bash make failed")
        expect(talk).to_contain_text("characters left out")
        unfold(tab, "Load all of it")
        expect(talk).to_contain_text("the middle")
        unfold(tab, "Edit fence.txt")
        expect(talk.locator("[data-line=added]")).to_have_text("+blue")
        unfold(tab, "Agent Explore 1 step")
        expect(talk.locator(".subagent-steps")).to_have_text("Looked around.")
        tab.audit()


def test_it_follows_pages_back_and_misses_nothing_while_the_server_is_away(agent, new_tab):
    steps = [f"Step {n}" for n in range(250)]
    agent.append("".join(map(says, steps)))
    agent.server.configure(server={"port": agent.server.port})
    (tab := new_tab(agent.server)).sign_in().go(f"/runs/{agent.task['run_id']}")
    talk = conversation(tab)

    def said(text):
        return talk.get_by_text(text, exact=True)

    expect(said("Step 249")).to_be_in_viewport()
    agent.append(says("Live"))
    expect(said("Live")).to_be_in_viewport()
    talk.evaluate("box => { box.scrollTop = 0 }")
    expect(said("Step 50")).to_be_attached()
    expect(said("Step 150")).to_be_in_viewport()

    tab.expected += ["ERR_CONNECTION", "WebSocket", "ERR_EMPTY_RESPONSE"]
    agent.server.stop()
    agent.append(says("Meanwhile"))
    agent.server.start()
    expect(said("Meanwhile")).to_be_attached()
    expect(said("Step 150")).to_be_in_viewport()
    talk.evaluate("box => { box.scrollTop = 0 }")
    expect(talk.locator(".words")).to_have_text([*steps, "Live", "Meanwhile"])
    tab.button("Latest").click()
    expect(said("Meanwhile")).to_be_in_viewport()


def test_a_phone_answers_stops_and_sends_an_image_and_a_file(own_server, repo, new_tab, tmp_path):
    (memory := tmp_path / "memory").mkdir()
    agents = {"stand-in": acp_agent.entry(memory), "shy": acp_agent.entry(memory, "logged-out")}
    own_server.configure(agents=agents)
    repo.commit({"garden/the fence.txt": "red"})
    body, how = "Do:\n> run date\n> wait", {"agent": "stand-in", "permission_mode": "edits"}
    task = own_server.start_task(own_server.add_project(repo), body, **how)
    (tab := new_tab(own_server, "phone")).sign_in().go(f"/tasks/{task['id']}")
    talk, box = conversation(tab), tab.field("Message to the agent")

    tab.button("Allow").tap()
    expect(talk.locator(".said-card")).to_contain_text("Allowby ")
    tab.wait_status("Working")
    tab.button("Stop this turn").tap()
    expect(talk).to_contain_text("interrupted")

    tab.page.locator("input[type=file]").set_input_files(PICTURE)
    box.fill("Paint @FEN")
    expect(tab.page.get_by_role("option")).to_have_text(["garden/the fence.txt"])
    tab.audit()
    box.press("Enter")
    tab.view("Terminal")
    tab.view("Conversation")
    expect(box).to_have_value('Paint @"garden/the fence.txt" ')
    expect(tab.page.get_by_alt_text(f"Remove {PICTURE.name}")).to_be_visible()
    tab.button("Send message").tap()
    expect(talk.locator(".said-prompt").nth(1)).to_contain_text('Paint @"garden/the fence.txt"')
    expect(tab.page.locator(".thumbnail, .message")).to_have_count(0)
    expect(talk.get_by_alt_text("Attached")).to_have_js_property("naturalWidth", 192)
    [*_, sent] = Talk(own_server, task).conversation(kind="user")
    assert Path(sent["text"].split("`")[1]).read_bytes() == PICTURE.read_bytes()

    tab.go("/settings?tab=agents")
    tab.sees("shy is not logged in. Log in with")
