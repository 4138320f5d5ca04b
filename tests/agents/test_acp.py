"""The bridge, with a stand-in that speaks ACP, well and badly."""

import pytest

from tests.support import acp_agent
from tests.support.talk import Talk


@pytest.fixture
def start(own_server, repo, tmp_path):
    project, memory = own_server.add_project(repo), tmp_path / "memory"

    def started(*steps, quirks=(), mode="edits", **fields):
        agents = {"stand-in": acp_agent.entry(memory, *quirks)}
        own_server.configure(agents=agents, sandbox={"writable": [str(memory)]})
        body = "\n".join(["Do this:", *(f"> {step}" for step in steps)])
        task = own_server.start_task(
            project, body, agent="stand-in", permission_mode=mode, **fields
        )
        return Talk(own_server, task)

    return started


def said(talk):
    return [item["text"] for item in talk.conversation() if item["kind"] == "agent"]


def calls(talk):
    return [(i["name"], i["status"]) for i in talk.conversation() if i["kind"] == "tool"]


def kill_agent(talk):
    [agent] = talk.server.running(acp_agent.__file__)
    agent.kill()


def test_in_auto_mode_it_works_unasked_and_confined(start, repo):
    steps = ["plan Paint", "edit fence.txt blue", f"run touch {repo.path}/mine", "tool phase_done"]
    talk = start(*steps, "say Painted with MODEL.", "spend 700", mode="auto", model="large")
    talk.server.wait_done(talk.task)

    assert talk.questions("all") == []
    assert not (repo.path / "mine").exists()
    _, plan, edit, *_ = talk.conversation()
    assert (plan["kind"], plan["text"]) == ("plan", "- [ ] Paint")
    assert edit["diff"] == "--- /dev/null\n+++ fence.txt\n@@ -0,0 +1 @@\n+blue\n"
    assert calls(talk) == [("Edit", "ok"), ("Bash", "failed"), ("mcp__dalang__phase_done", "ok")]
    assert said(talk) == ["Painted with large."]
    assert talk.run()["last_message"] == "Painted with large."


def test_a_request_stays_answerable_while_the_server_is_killed(start):
    talk = start("edit inside.txt free", "run echo allowed", "run rm -r docs", "say Done.")
    first = talk.question()
    assert (first["text"], talk.run()["status"]) == ("Allow Bash: echo allowed", "waiting")

    talk.server.restart()
    talk.answer(first, "allow")
    second = talk.until(lambda: [q for q in talk.questions() if q["id"] != first["id"]])[0]
    talk.answer(second, "deny We need those.")
    talk.wait_status("idle")

    assert calls(talk) == [("Edit", "ok"), ("Bash", "ok"), ("Bash", "denied")]
    assert "Bash was refused (rm -r docs): We need those." in talk.screen()


def test_its_terminal_takes_answers_and_messages(start):
    talk = start("run echo one")
    question = talk.question()
    talk.press("y", "Enter")
    talk.wait_question(question, answer="Allow", answered_in="terminal")
    talk.press("> say Heard you.", "Enter")
    talk.until(lambda: said(talk) == ["Heard you."])


def test_messages_wait_for_the_turn_which_can_be_interrupted(start):
    talk = start("say Thinking.", "wait")
    talk.until(lambda: said(talk))
    sent = [talk.send(f"> say Message {n}.") for n in range(3)]
    talk.wait_message(sent[0], "sending")
    talk.server.restart()

    talk.server.post(f"{talk.path}/interrupt")
    talk.until(lambda: len(said(talk)) == 4)
    assert said(talk) == ["Thinking.", "Message 0.", "Message 1.", "Message 2."]
    assert [state for state, _ in talk.states()] == ["delivered"] * 3


@pytest.mark.parametrize(
    ("quirks", "continuity", "prompts"),
    [((), "conversation", 3), (["forgetful"], "checkpoint", 2), (["amnesic"], "checkpoint", 2)],
)
def test_a_killed_agent_goes_on_in_its_conversation_if_it_can(start, quirks, continuity, prompts):
    talk = start("say Begun.", quirks=quirks)
    talk.wait_status("idle")
    kill_agent(talk)
    talk.until(lambda: (run := talk.run())["cause"] == "recovery" and run["status"] == "idle")

    talk.send("> recall")
    talk.until(lambda: f"I remember {prompts} prompts." in said(talk))
    assert talk.run()["continuity"] == continuity
    assert "This is replayed." not in said(talk)


def test_other_text_and_unknown_methods_do_no_harm(start):
    talk = start("babble")
    talk.wait_status("idle")
    assert said(talk) == ["Told -32601."]
    assert "A banner]0;title" in talk.screen()


def test_a_huge_message_fails_the_run_and_says_so(start):
    talk = start("flood")
    talk.wait_status("failed")
    assert "sent a message of over 32 MiB" in talk.run()["detail"]


def test_an_agent_that_is_logged_out_says_how_to_log_in(own_server, tmp_path):
    own_server.configure(agents={"stand-in": acp_agent.entry(tmp_path / "memory", "logged-out")})
    [found] = [agent for agent in own_server.get("/agents") if agent["name"] == "stand-in"]
    assert found["version"] == "1.0.0"
    assert "stand-in is not logged in. Log in with stand-in itself" in found["problem"]
