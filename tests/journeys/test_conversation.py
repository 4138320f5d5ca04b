"""What the real CLIs say and do, as Dalang stores it."""

import json
from pathlib import Path

import pytest

from tests.support.agent_steps import delegate, touch_with_permission, write_file

pytestmark = pytest.mark.slow

NO_SUCH_LINE = "*** Begin Patch\n*** Update File: fence.txt\n@@\n-absent\n+there\n*** End Patch"


def bad_edit(kind):
    if kind == "codex":
        return {"tool": "apply_patch", "input": NO_SUCH_LINE}
    change = {"file_path": "fence.txt", "old_string": "absent", "new_string": "there"}
    return {"tool": "Edit", "input": change}


def test_words_calls_questions_and_subagents_are_stored_in_order_and_once(
    real_agent, repo, tmp_path
):
    kind, model, server = real_agent.kind, real_agent.model, real_agent.server
    model.when("Count the boards", {"shell": "echo twelve"}, {"say": "There are twelve."})
    model.when(
        "Paint the fence",
        {"say": "I **begin**.", "shell": "echo sanded"},
        {"shell": "echo splinter >&2; exit 3"},
        write_file(kind, Path("fence.txt"), "blue"),
        bad_edit(kind),
        touch_with_permission(kind, tmp_path / "gate"),
    )
    model.when("Get help", delegate(kind, "Count the boards"), {"say": "It is counting."})
    talk = real_agent.start(server.add_project(repo), "Paint the fence")
    question = talk.question()
    talk.answer(question, "deny")
    talk.until(lambda: any(item["status"] == "denied" for item in talk.conversation()))

    prompt, said, sanded, splinter, written, refused, denied, asked = talk.conversation()[:8]
    assert (prompt["kind"], prompt["text"]) == ("user", "Your task:\n\nPaint the fence")
    assert (said["kind"], said["text"]) == ("agent", "I **begin**.")
    assert (sanded["text"], sanded["status"]) == ("echo sanded", "ok")
    assert (sanded["input"]["command"], sanded["output"].strip()) == ("echo sanded", "sanded")
    assert (splinter["status"], splinter["output"].strip()) == ("failed", "Exit code 3\nsplinter")
    assert written["diff"] == "--- /dev/null\n+++ fence.txt\n@@ -0,0 +1,1 @@\n+blue\n"
    assert (refused["text"], refused["status"]) == ("fence.txt", "failed")
    assert (denied["text"], denied["status"]) == (f"touch {tmp_path / 'gate'}", "denied")
    assert (asked["question"]["answer"], asked["question"]["answered_by"]) == ("Deny", "owner")

    def helped():
        calls = [item for item in talk.conversation() if item["steps"]]
        steps = calls and talk.conversation(under=calls[0]["id"])
        return steps and steps[-1]["kind"] == "agent" and [item["text"] for item in steps]

    talk.until(lambda: "OK." in [item["text"] for item in talk.conversation()])  # to the refusal
    talk.wait_status("idle")
    talk.send("Get help.")
    assert talk.until(helped) == ["echo twelve", "There are twelve."]
    talk.until(lambda: "It is counting." in [item["text"] for item in talk.conversation()])

    server.restart()
    printed = json.loads(server.cli("run", "conversation", talk.run_id, "--json").stdout)
    assert [item["text"] for item in printed].count("echo sanded") == 1
    assert [item["author"] for item in printed if item["text"] == "Get help."] == ["owner"]
    assert "There are twelve." not in [item["text"] for item in printed]


def test_a_turn_can_be_interrupted_and_a_cleared_conversation_is_kept(real_agent, repo):
    model, server = real_agent.model, real_agent.server
    model.when("Wait a while", {"shell": "sleep 600"})
    model.when("Begin anew", {"say": "A clean slate."})
    talk = real_agent.start(server.add_project(repo), "Wait a while")

    def texts():
        return [item["text"] for item in talk.conversation()]

    talk.until(lambda: server.running("600") and "sleep 600" in texts())
    server.post(f"{talk.path}/interrupt")
    talk.wait_status("idle")
    talk.until(lambda: "The turn was interrupted." in texts())

    talk.clear("Wait a while")
    talk.send("Begin anew.")
    talk.until(lambda: "A clean slate." in texts())
    server.post(f"{talk.path}/stop")

    order = ["sleep 600", "A new conversation began.", "Begin anew.", "The run was stopped."]
    assert [text for text in texts() if text in order] == order
    assert [item["status"] for item in talk.conversation() if item["status"]] == ["failed"]
