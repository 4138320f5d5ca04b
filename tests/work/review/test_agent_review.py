import json

import pytest

from tests.support.agent_steps import reply_with
from tests.support.real_agents import RealAgent
from tests.support.scripted_model import ScriptedModel
from tests.support.waiting import wait_for


def finding(path, line, text):
    return {"path": path, "line": line, "severity": "major", "text": text}


@pytest.mark.slow
def test_another_agents_findings_become_draft_comments(own_server, repo, tmp_path):
    server, project = own_server, own_server.add_project(repo)
    findings = [
        finding("count.txt", 2, "Two is wrong."),
        finding("count.txt", 90, "It ends early."),
        finding("../elsewhere", 1, "No test."),
    ]
    with ScriptedModel() as model:
        model.when("Review the", reply_with("codex", {"summary": "Nearly.", "findings": findings}))
        RealAgent("codex", server, model, tmp_path / "agent")
        server.configure(agents={"claude": {"command": ["missing"]}})
        assert server.cli("review", "on", "--project", project).returncode == 0
        task = server.finish_task(project, "seq 3 > count.txt", agent="script")
        path = f"/tasks/{task['id']}"
        comments = wait_for(lambda: server.get(f"{path}/comments"), "the findings")
        assert model.saw("+3")

    assert [(c["author"], c["line"], c["quote"], c["text"], c["sent"]) for c in comments] == [
        ("agent:codex", 1, "1", "About ../elsewhere:1. Major: No test.", False),
        ("agent:codex", 2, "2", "Major: Two is wrong.", False),
        ("agent:codex", 3, "3", "About line 90. Major: It ends early.", False),
    ]
    [review] = server.get(f"{path}/reviews")
    assert review["summary"] == "Nearly."

    server.configure(agents={"vague": {"command": ["echo", "Looks fine"]}})
    failed = server.cli("review", "start", task["id"], "--agent", "vague")
    assert (failed.returncode, "not a JSON object" in failed.stderr) == (1, True)
    assert len(server.get(f"{path}/comments")) == 3
    sent = json.loads(server.cli("review", "send", task["id"], "--json").stdout)
    assert "> 2\nFrom the reviewer codex: Major: Two is wrong." in sent["text"]
