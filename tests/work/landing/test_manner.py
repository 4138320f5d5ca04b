"""Where and how a task lands: methods, origin, reverts and the policy."""

import json

import pytest

from tests.support.waiting import wait_for

COMMIT = "git -c user.name=A -c user.email=a@b commit -q"
TWO_COMMITS = f"for n in 1 2; do echo $n >> a; git add a; {COMMIT} -m Step$n; done"


def land(server, task, **options):
    server.post(f"/tasks/{task['id']}/land", **options)
    return server.wait_landing(task)["landing"]


def set_policy(server, owner, **change):
    return server.call("PATCH", f"{owner}/landing-policy", json=change)


@pytest.mark.parametrize(
    ("method", "subjects"), [("squash", ["Step1"]), ("rebase", ["Step2", "Step1"])]
)
def test_a_copy_lands_is_reverted_and_comes_back(server, repo, project, method, subjects):
    task = server.finish_task(project, TWO_COMMITS, title="Count")
    repo.commit({"theirs": ""}, "Theirs")

    landed = land(server, task, method=method, delete_branch=True)

    assert repo.git("log", "--format=%s").splitlines() == [*subjects, "Theirs", "Start"]
    wait_for(lambda: not repo.git("branch", "--list", task["branch"]))
    repo.commit({"later": ""})
    follower = server.post("/tasks", project=project, title="Next", after=[task["id"]])

    assert server.cli("landing", "revert", task["id"]).returncode == 0
    assert server.wait_landing(task, "reverted")["landing"]["id"] == landed["id"]
    assert repo.files() == {"README.md", "theirs", "later"}
    assert "reverted" in server.get(f"/tasks/{follower['id']}/blockers")[0]["explanation"]

    assert land(server, task)["state"] == "landed"
    assert repo.read("a") == "1\n2\n"
    assert server.get(f"/tasks/{follower['id']}/blockers") == []


def test_a_reverted_merge_comes_back_and_a_revert_must_pass_verify(server, repo):
    project = server.add_project(repo, verify="test -e a || test ! -e needs-a")
    task = server.finish_task(project, "touch a")
    server.post(f"/landings/{server.land(task)['id']}/revert")
    server.wait_landing(task, "reverted")
    again = server.land(task)
    assert "a" in repo.files()
    repo.commit({"needs-a": ""})

    revert = server.post(f"/landings/{again['id']}/revert")

    wait_for(lambda: server.get("/landings", task_id=task["id"])[0]["state"] == "failed")
    assert (revert["reverts"], server.task(task)["landing"]["state"]) == (again["id"], "landed")
    assert "a" in repo.files()


def test_more_work_on_a_squashed_branch_does_not_conflict_with_its_copy(
    server, repo, project, tmp_path
):
    wait = f"until test -e {tmp_path}/go; do sleep 0.05; done"
    task = server.finish_task(project, f"if test -e a; then {wait}; echo 2 >a; else echo 1 >a; fi")
    server.post(f"/runs/{task['run_id']}/resume")
    server.wait_status(task, "working")
    assert land(server, task, method="squash")["state"] == "landed"
    (tmp_path / "go").touch()
    server.wait_task(task, lambda t: t["landing"] is None)

    assert land(server, task, method="squash")["state"] == "landed"
    assert repo.read("a") == "2\n"


def test_landing_on_origin(server, repo, project):
    origin = repo.with_origin()
    first, refused = (server.finish_task(project, f"touch {name}") for name in "ab")
    away = origin.path.rename(origin.path.with_name("away"))
    assert server.cli("task", "land", first["id"], "--onto", "origin:main").returncode == 0
    assert "Cannot fetch" in server.wait_landing(first, "waiting")["landing"]["reason"]
    away.rename(origin.path)

    server.post(f"/tasks/{first['id']}/land")

    assert server.wait_landing(first, "landed")["landing"]["commit"] == origin.tip() == repo.tip()
    origin.write({"hooks/pre-receive": "#!/bin/sh\necho protected branch; exit 1\n"})
    (origin.path / "hooks/pre-receive").chmod(0o755)
    assert "protected branch" in land(server, refused, destination="origin")["reason"]
    repo.commit({"private": ""})
    ahead = land(server, server.finish_task(project, "touch c"), destination="origin")
    assert (ahead["state"], "Push main" in ahead["reason"]) == ("conflict", True)
    assert origin.files() == {"README.md", "a"}


def test_auto_merge_takes_only_first_finishes_and_a_task_may_differ(server, repo):
    project = server.add_project(repo, verify="true")
    repo.git("branch", "staging")
    repo.git("branch", "side")
    old = server.finish_task(project, "touch old")
    changed = server.cli("landing", "policy", "--project", project, "--auto", "staging", "--json")
    assert json.loads(changed.stdout)["own"] == ["auto", "branch"]

    def run(name, policy, **fields):
        task = server.post("/tasks", project=project, title=name, body=f"touch {name}", **fields)
        set_policy(server, f"/tasks/{task['id']}", **policy)
        server.post(f"/tasks/{task['id']}/start")
        return server.wait_done(task)

    off = run("off", {"auto": "off"})
    server.wait_landing(run("usual", {"method": "squash"}), "landed")
    server.wait_landing(run("own", {"auto": "default-branch"}, base_branch="side"), "landed")

    assert (repo.files("staging"), repo.files("main")) == (
        {"README.md", "usual"},
        {"README.md", "own"},
    )
    assert [server.task(task)["landing"] for task in (old, off)] == [None, None]
    queued = server.cli(
        "landing", "add", "--done", "--project", project, "--onto", "main", "--json"
    )
    assert [task["id"] for task in json.loads(queued.stdout)] == [old["id"], off["id"]]
    server.wait_landing(off, "landed")
    assert {"old", "off"} < repo.files("main")
    refusal = server.refusal("PATCH", f"/projects/{project}/landing-policy", branch=None)
    assert refusal["message"] == "Name the branch that tasks should land on."
    refusal = server.refusal("PATCH", f"/projects/{project}/landing-policy", branch="stagin")
    assert "has no branch stagin." in refusal["message"]


def test_failed_landings_are_queued_again_together(server, repo):
    project = server.add_project(repo, verify="false")
    refused, never_queued = (server.finish_task(project, f"touch {name}") for name in "ab")
    assert server.land(refused)["state"] == "failed"
    server.call("PATCH", f"/projects/{project}", json={"verify": "true"})

    assert server.cli("landing", "add", "--failed", "--project", project).returncode == 0

    server.wait_landing(refused, "landed")
    assert server.task(never_queued)["landing"] is None
