"""The main job with each real CLI inside the sandbox."""

import pytest

from tests.support.agent_steps import PHASE_DONE, ask_user, write_file
from tests.support.real_agents import JOURNEY_QUESTION, JOURNEY_TASK, JOURNEY_VERIFY

pytestmark = pytest.mark.slow


def test_it_asks_outlives_the_server_resumes_commits_and_lands(real_agent, own_server, repo):
    kind, model = real_agent.kind, real_agent.model
    own_server.configure(sandbox={"enabled": True})
    look = {"shell": f"echo blue > colour.txt; test -e {own_server.home.server_file}; echo seen=$?"}
    commit = {"shell": "git add . && git commit -m Paint"}
    model.when("Finish", look, commit, PHASE_DONE, {"say": "It is painted."})
    model.when("My answer: Blue", {"say": "Blue it is."})
    model.when("You were interrupted", {"say": "Back again."})
    prepare = write_file(kind, "fence.txt", "ready")
    model.when(JOURNEY_TASK, prepare, ask_user(kind, JOURNEY_QUESTION, "Red", "Blue"))
    project = own_server.add_project(repo, verify=JOURNEY_VERIFY)
    own_server.call("PATCH", f"/projects/{project}", json={"permission_mode": "bypass"})
    talk = real_agent.start(project, JOURNEY_TASK)

    question = talk.question()
    own_server.restart()
    talk.answer(question, "Blue")
    talk.wait_question(question, delivery="delivered")
    talk.wait_status("idle")
    conversation = talk.run()["conversation_id"]
    own_server.kill_tmux()
    talk.until(lambda: talk.run()["cause"] == "recovery")
    talk.wait_status("idle")
    talk.send("Finish it.")
    task = own_server.wait_done(talk.task)

    run = task["run"]
    assert run["sandboxed"]
    assert (run["continuity"], run["conversation_id"]) == ("conversation", conversation)
    assert model.saw("seen=1")
    assert repo.git("log", "-1", "--format=%s", task["branch"]) == "Paint"
    assert own_server.get(f"/tasks/{task['id']}/snapshots")
    talk.until(lambda: own_server.get("/usage", task=task["id"])["total"]["tokens"])
    assert own_server.land(task)["state"] == "landed"
    assert repo.files("main") == {"README.md", "fence.txt", "colour.txt"}
    assert own_server.get("/sandbox")["refused"] == []
