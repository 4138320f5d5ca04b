"""A terminal that stops listening, with the real CLIs."""

import pytest

from tests.support.agent_steps import ask_user

pytestmark = [pytest.mark.slow, pytest.mark.long]
only_claude = pytest.mark.parametrize("real_agent", ["claude"], indirect=True)


def at_rest(agent, repo):
    talk = agent.start(agent.server.add_project(repo), "Paint the gate")
    talk.wait_status("idle")
    return talk


@only_claude
def test_ctrl_z_in_the_sandbox_leaves_it_listening(real_agent, repo):
    real_agent.server.configure(sandbox={"enabled": True})
    talk = at_rest(real_agent, repo)
    talk.press("C-z")
    talk.wait_message(talk.send("Carry on"), "delivered")


def test_a_menu_that_no_hook_announces_comes_and_goes_in_the_inbox(real_agent, repo):
    talk = at_rest(real_agent, repo)
    talk.type_line("/model")
    [entry] = talk.until(lambda: [one for one in talk.questions() if one["kind"] == "dialog"])
    assert "select model" in entry["detail"].lower()
    assert talk.run()["status"] == "waiting"
    talk.press("Escape")
    talk.wait_question(entry, state="closed")


@only_claude
def test_an_answer_gets_past_a_dialog_whose_hook_has_died(real_agent, repo):
    real_agent.model.when("Paint", ask_user("claude", "Which colour?", "Red", "Blue"))
    talk = real_agent.start(real_agent.server.add_project(repo), "Paint the gate")
    question = talk.question()
    talk.wait_screen("Choose Blue")
    real_agent.server.running("held-hook")[-1].kill()
    talk.answer(question, "Blue")
    talk.until(lambda: real_agent.model.saw("My answer: Blue"))
