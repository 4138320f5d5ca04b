import json

import pytest

from tests.support.lead import ProgramLead, switch_on
from tests.support.waiting import wait_for

pytestmark = pytest.mark.long

#: Each attempt's model is the name of what it does.
BODY = """case $DALANG_MODEL in
  long) seq 3 > result ;;
  short) echo 1 > result ;;
  broken) touch broken ;;
  lazy) ;;
  crashing) exit 1 ;;
  slow) echo draft > notes; sleep 600 ;;
esac"""


@pytest.fixture
def project(server, repo):
    return server.add_project(repo, verify="! ls broken")


def start(server, project, *models, **fields):
    task = server.post("/tasks", project=project, title="Count", body=BODY)
    server.post(f"/tasks/{task['id']}/attempts", attempts=[{"model": m} for m in models], **fields)
    return task


def ranked(server, task):
    return {a["task"]["model"]: a for a in server.get(f"/tasks/{task['id']}/attempts")["attempts"]}


def wait_ranked(server, task):
    server.wait_task(task, lambda t: t["attempts"]["state"] == "ranked")
    return ranked(server, task)


def calls(server, project):
    needs_you = server.get("/summary", project=project)["needs_you"]
    return [(call["need"], call["task_id"], call["holds_up"]) for call in needs_you]


def test_attempts_are_ranked_by_evidence_and_wait_for_a_pick(server, project):
    server.call("PATCH", f"/projects/{project}/landing-policy", json={"auto": "default-branch"})
    task = start(server, project, "crashing", "broken", "lazy", "long", "short")
    dependent = server.post("/tasks", project=project, title="Next", after=[task["id"]])

    attempts = wait_ranked(server, task)

    assert list(attempts) == ["short", "long", "lazy", "broken", "crashing"]
    assert [a["tests"] for a in attempts.values()] == [*["passed"] * 3, "failed", None]
    assert "broken" in attempts["broken"]["problem"]
    assert {t["id"] for t in server.get("/tasks", project=project)} == {task["id"], dependent["id"]}
    assert server.get("/landings", project=project) == []
    assert "its attempts" in server.refusal("POST", f"/tasks/{task['id']}/start")["message"]
    assert "attempt pick" in server.refusal("POST", f"/tasks/{task['id']}/land")["message"]
    assert calls(server, project) == [("pick", task["id"], 1)]


@pytest.fixture
def contest(server, project):
    """A task with a broken attempt and a better one, and a task that waits for it."""
    task = start(server, project, "broken", "short")
    dependent = server.post("/tasks", project=project, title="Next", after=[task["id"]])
    return task, wait_ranked(server, task), f"/tasks/{dependent['id']}/blockers"


def test_a_pick_that_fails_to_land_is_taken_back(server, contest):
    task, attempts, blockers = contest
    server.post(f"/tasks/{task['id']}/attempts/pick", number=1)
    server.wait_landing(attempts["broken"]["task"], "failed")
    assert not wait_ranked(server, task)["broken"]["picked"]
    assert server.get(blockers)
    server.post(f"/tasks/{task['id']}/attempts/pick", number=2)
    server.wait_landing(task, "landed")


def test_the_best_lands_for_the_task_and_the_other_keeps_its_branch(server, contest, repo):
    task, attempts, blockers = contest
    assert json.loads(server.cli("attempt", "pick", task["id"], "--json").stdout)["number"] == 2
    assert server.wait_landing(task, "landed")["stage"] == "done"
    assert repo.read("result") == "1\n"
    assert server.get(blockers) == []
    assert [file["path"] for file in server.get(f"/tasks/{task['id']}/diff")["files"]] == ["result"]
    loser = server.wait_task(attempts["broken"]["task"], lambda t: not t["worktree"])
    assert "broken" in repo.files(loser["branch"])
    assert server.refusal("POST", f"/tasks/{loser['id']}/land")["status"] == 409


def test_a_pick_is_reverted_and_landed_again_as_the_task(server, project, contest, repo):
    task = contest[0]
    server.post(f"/tasks/{task['id']}/attempts/pick", number=2)
    server.wait_landing(task, "landed")
    assert server.cli("landing", "revert", task["id"]).returncode == 0
    server.wait_landing(task, "reverted")
    assert calls(server, project) == [("blocked", task["id"], 1)]
    assert server.get("/summary", project=project)["landed"] == []
    server.post(f"/tasks/{task['id']}/land")
    assert "on main as" in server.cli("task", "wait", task["id"], "--for", "landed").stdout
    assert repo.read("result") == "1\n"


def test_cancelling_the_task_stops_its_attempts_and_keeps_their_work(server, project):
    task = start(server, project, "slow")
    attempt = ranked(server, task)["slow"]["task"]
    server.wait_status(attempt, "working")
    wait_for(lambda: server.get(f"/tasks/{attempt['id']}/diff")["files"])
    path = f"/tasks/{task['id']}/attempts"
    assert server.refusal("POST", path, attempts=[{}, {"agent": "nobody"}])["status"] == 422
    assert "8 attempts" in server.refusal("POST", path, attempts=[{}] * 8)["message"]
    assert list(ranked(server, task)) == ["slow"]

    server.post(f"/tasks/{task['id']}/cancel")

    assert server.wait_task(attempt, lambda t: not t["worktree"])["run"]["status"] == "exited"
    assert server.get(f"/tasks/{attempt['id']}/diff")["files"][0]["path"] == "notes"


def test_the_lead_breaks_a_tie_and_the_best_lands_across_a_kill(new_server, repo, tmp_path):
    lead, gate = ProgramLead(new_server, tmp_path / "lead"), tmp_path / "gate"
    lead.when_asked("attempts", "Attempt 2", "Attempt 1")
    server = new_server.start()
    verify = f"test -e {gate} || {{ touch {gate}; sleep 601; }}; ! ls broken"
    switch_on(server, project := server.add_project(repo, verify=verify))
    task = start(server, project, "short", "long", "broken", land=True)
    wait_for(lambda: server.running("601"), "the first test to hang")

    server.restart().wait_landing(task, "landed")

    assert (repo.path / "result").read_text() == "1\n2\n3\n"
    assert [a["lead_rank"] for a in ranked(server, task).values()] == [1, 2, None]
    [prompt] = lead.prompts()
    assert ("+3" in prompt, "Attempt 3" in prompt) == (True, False)
    assert not server.running("601")
