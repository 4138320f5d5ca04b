import pytest

from tests.support.agent_steps import PHASE_DONE
from tests.support.untidy import work
from tests.support.waiting import wait_for

#: Does what its task says, and at a repair what the file `fix` of the repository says.
FIXER = """
if grep -q 'could not land' "$DALANG_PROMPT_FILE"; then cat "$DALANG_PROMPT_FILE" >> "$DALANG_REPO/told"; . "$DALANG_REPO/fix"
else eval "$(tail -n +2 "$DALANG_PROMPT_FILE")"; fi
"""  # noqa: E501


def test_repairs_are_limited_wait_for_room_and_may_go_to_a_conflict_run(new_server, repo):
    agent = {"command": ["sh", "-c", FIXER]}
    new_server.configure(
        agents={"fixer": agent, "resolver": agent}, conflict_run={"agent": "resolver"}
    )
    server = new_server.start()
    project = server.add_project(repo, agent="fixer", verify="! grep bug app")
    policy = {"auto": "default-branch", "repair": "agent"}
    server.call("PATCH", f"/projects/{project}/landing-policy", json=policy)
    repo.write({"fix": "echo tried >> app\n"})
    assert server.cli("autopilot", "pause").returncode == 0

    hopeless = server.finish_task(project, "echo bug > app")
    server.wait_task(hopeless, lambda t: "paused" in ((t["landing"] or {}).get("reason") or ""))
    server.call("PUT", "/settings/runs.max_automatic", json={"value": 0})
    assert server.cli("autopilot", "resume").returncode == 0
    assert server.wait_landing(hopeless, "failed")["landing"]["repairing"]
    assert not (repo.path / "told").exists()
    server.call("PUT", "/settings/runs.max_automatic", json={"value": 1})

    waited = server.cli("task", "wait", hopeless["id"], "--for", "landed")
    assert "did not land" in waited.stderr
    assert len(server.get("/landings", task_id=hopeless["id"])) == 3
    assert repo.read("told").count("<output>\nThe verify command exited with 1.\nbug") == 2

    repo.commit({"app": "theirs\n"})
    assert server.land(hopeless)["state"] == "conflict"
    repo.write({"fix": "grep -q '<<<<' app && echo both > app && git add app\n"})
    assert server.cli("landing", "repair", hopeless["id"], "--conflict-run").returncode == 0

    assert server.wait_landing(hopeless, "landed")["agent"] == "resolver"
    assert repo.read("app") == "both\n"
    assert "These files conflict:\n- app" in repo.read("told")


@pytest.mark.slow
@pytest.mark.parametrize("real_agent", ["claude"], indirect=True)
def test_a_red_task_goes_back_into_its_agents_conversation(real_agent, repo):
    server, model = real_agent.server, real_agent.model
    project = server.add_project(repo, verify="test -e fixed || (echo missing piece; false)")
    model.when("missing piece", {"shell": "touch fixed"}, {"say": "Fixed."})
    model.when("Build it", {"shell": "touch built"}, PHASE_DONE, {"say": "Built."})
    task = server.finish_task(project, "Build it")
    assert server.land(task)["state"] == "failed"

    server.post(f"/tasks/{task['id']}/repair")

    landed = server.wait_landing(task, "landed")
    assert repo.files() == {"README.md", "built", "fixed"}
    assert landed["run"]["launch_id"] == task["run"]["launch_id"]
    wait_for(lambda: server.task(task)["worktree"] is None)


def test_a_second_repair_takes_the_task_off_the_persons_hands(server, repo, project):
    task = work(server, project, "grep -q '<<<' README.md || echo agent > README.md; exit")
    repo.commit({"README.md": "user\n"})
    server.land(task)
    server.post(f"/tasks/{task['id']}/repair")
    server.wait_task(task, lambda task: task["problem"])

    assert server.post(f"/tasks/{task['id']}/repair")["problem"] is None


def test_the_command_line_leads_from_a_red_test_to_its_repair(new_server, repo):
    new_server.configure(agents={"fixer": {"command": ["sh", "-c", FIXER]}})
    server = new_server.start()
    verify = "test -e fixed || (echo first case; echo second case; echo 2 failed; false)"
    project = server.add_project(repo, agent="fixer", verify=verify)
    task = server.finish_task(project, "touch app")
    assert server.land(task)["state"] == "failed"
    wait = ("task", "wait", task["id"], "--for", "landed")

    assert f"dalang landing repair {task['id']}" in server.cli(*wait).stderr
    assert "1 task (`dalang inbox`)" in server.cli("status").stdout
    token = server.post("/tokens", name="runs", capabilities=["runs:read"])["token"]
    assert server.cli("status", env={"DALANG_TOKEN": token}).returncode == 0
    [call] = server.get("/summary")["needs_you"]
    assert call["detail"] == "The verify command exited with 1. … 2 failed"

    repo.write({"fix": "while :; do sleep 1; done\n"})
    assert server.cli("landing", "repair", task["id"]).returncode == 0
    told = server.cli(*wait, "--timeout", "0.1").stdout
    assert "repairing   The verify command exited with 1." in told
    assert "first case" not in told
    assert "Needs you    nothing" in server.cli("status").stdout
