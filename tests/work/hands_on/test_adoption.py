import json
from pathlib import Path

import pytest

from tests.support.agent_steps import PHASE_DONE
from tests.support.repos import Repo
from tests.support.waiting import wait_for
from tests.work.hands_on.test_tryouts import all_of


def test_changes_are_copied_and_land_once_the_users_own_are_stashed(server, repo):
    project = server.add_project(repo, copy=["local.conf"])
    url = f"/projects/{project}/adoption"
    assert server.refusal("POST", url, title="Finish")["code"] == "nothing_to_adopt"
    repo.git("switch", "-qc", "topic")
    repo.commit({"gone.txt": "gone\n", "half.txt": "one\n", ".gitignore": "*.key\n"})
    repo.write({"README.md": "staged\n"})
    repo.git("add", "README.md")
    repo.git("rm", "-q", "gone.txt")
    repo.write({"half.txt": "one\ntwo\n", "new.txt": "new\n", "local.conf": "mine", "a.key": "key"})
    repo.write({"node_modules/a/index.js": ""})
    before = all_of(repo)

    task = server.post(url, title="Finish", body="echo three >> half.txt")
    assert task["files"] == ["README.md", "gone.txt", "half.txt", "new.txt"]
    assert task["left_out"] == ["local.conf", "node_modules/a/index.js"]
    server.wait_done(task)
    assert server.land(task)["state"] == "waiting"
    assert all_of(repo) == before

    server.call("DELETE", f"/tasks/{task['id']}/land")
    repo.git("stash", "--quiet", "--include-untracked", "--", ".", ":!local.conf")
    assert server.land(task)["state"] == "landed"
    assert repo.files("topic") == {".gitignore", "README.md", "half.txt", "new.txt"}
    assert (repo.read("half.txt"), repo.read("README.md")) == ("one\ntwo\nthree\n", "staged\n")


@pytest.mark.slow
@pytest.mark.long
def test_the_agent_goes_on_in_a_copy_of_the_users_conversation(real_agent, repo):
    server, model = real_agent.server, real_agent.model
    model.when("Finish the gate", {"shell": "echo two >> gate.txt"}, PHASE_DONE, {"say": "Done."})
    model.when("Which paint", {"say": "MARK_ADVICE"})
    project = server.add_project(repo)
    own = f"/runs/{server.post('/runs', project=project, kind='agent')['id']}"
    server.post(f"{own}/messages", text="Which paint?")
    wait_for(lambda: "MARK_ADVICE" in json.dumps(server.get(f"{own}/conversation")))
    server.post(f"{own}/stop")
    repo.write({"gate.txt": "one\n"})
    [theirs] = server.get(f"/projects/{project}/adoption/conversations")
    assert theirs["opening"] == "Which paint?"
    [transcript] = Path(server.folder.parent, "agent-home").rglob(f"*{theirs['id']}.jsonl")
    before = transcript.read_bytes()

    task = server.post(
        f"/projects/{project}/adoption", title="Finish the gate", conversation="latest"
    )
    run = (done := server.wait_done(task))["run"]
    assert (run["continuity"], run["conversation_id"] != theirs["id"]) == ("conversation", True)
    assert all(map(model.requests[-1].contains, ("MARK_ADVICE", "has moved to a worktree")))
    assert Repo(done["worktree"]).read("gate.txt") == "one\ntwo\n"
    assert (repo.read("gate.txt"), transcript.read_bytes()) == ("one\n", before)
