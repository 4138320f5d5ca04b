from tests.support.fleet import news, wait_synced
from tests.support.repos import Repo
from tests.support.server import LISTENER
from tests.support.waiting import wait_for

#: On the laptop it commits a part, leaves more and a checkpoint, and stays. Elsewhere it ends.
TRAVELLER = """if [ -e draft ]; then cat .claude/WAL.md draft > finished; exit; fi
echo one > committed; git add committed; git -c user.name=A -c user.email=a@b.c commit -qm Part
mkdir .claude; echo "next: finish" > .claude/WAL.md; echo two > draft; exec sleep 600"""


def share(machine, **terms):
    machine.call("PATCH", "/hub/terms", json=terms)


def test_a_server_runs_only_what_it_agreed_to_and_goes_on_with_what_is_moved(fleet, repo, tmp_path):
    laptop, server, origin = fleet.add("laptop"), fleet.add("server"), repo.with_origin()
    project = laptop.add_project(repo, verify="true")
    origin.git("clone", "--quiet", ".", (clone := Repo(tmp_path / "far" / "sample")).path)
    wait_synced(server, f"/projects/{project}")
    assert "Clone it" in server.refusal("PATCH", "/hub/terms", shares=[project])["message"]
    server.add_project(clone, verify="true")
    server.call("PUT", f"/projects/{project}/autopilot", json={"enabled": True})

    def add(title, **fields):
        return laptop.post("/tasks", project=project, title=title, body=f"touch {title}", **fields)

    def reasons():
        return {each["title"]: each["reason"] for each in server.get("/autopilot/queue")}

    plain = add("plain", land_when_done=True)
    heavy, own = add("heavy", labels=["GPU"], after=[plain["id"]]), add("own", verify="false")
    laptop.configure(agents={"rare": LISTENER})
    add("exotic", agent="rare")
    moved = laptop.start_task(project, TRAVELLER, title="moved", land_when_done=True)
    move = f"/tasks/{moved['id']}/move"
    assert "does not share" in laptop.refusal("POST", move, machine="server")["message"]
    share(laptop, shares=[project])
    share(server, shares=[project], work_for=["stranger"])
    wait_synced(server, f"/tasks/{moved['id']}", machine="laptop")
    assert all("approval" in reason for reason in reasons().values())
    for action in ("start", "done"):
        assert (
            server.refusal("POST", f"/tasks/{moved['id']}/{action}")["code"] == "task_is_elsewhere"
        )

    # A move does not approve. The task waits there, and the laptop can no longer touch it.
    wait_for((laptop.home.worktrees / project / moved["id"] / "draft").exists)
    wait_for(lambda: laptop.get("/machines")[1]["shares"])
    assert laptop.cli("task", "move", moved["id"], "server").returncode == 0
    wait_for(lambda: any("Cannot go on here: moved" in each for each in news(server)))
    wait_synced(laptop, f"/tasks/{moved['id']}", machine="server", run=None, worktree=None)
    assert not laptop.running("600")
    assert laptop.refusal("POST", f"/runs/{moved['run_id']}/resume")["status"] == 409
    assert server.get("/runs") == []

    share(server, work_for=["laptop"])
    for task in (plain, moved):
        assert laptop.wait_landing(task, "landed")["machine"] == "server"
    assert origin.show("main", "finished") == "next: finish\ntwo"
    assert origin.files("main") == {"README.md", "plain", "committed", "draft", "finished"}
    assert "Part" in origin.git("log", "--format=%s", "main").split("\n")
    wait_for(lambda: repo.tip() == origin.tip("main"), "the laptop's checkout to follow")
    assert reasons()["heavy"] == "It needs a machine that has: gpu."
    wait_for(lambda: "rare" in reasons()["exotic"], reasons)
    assert not server.task(own)["approved"]

    # A withdrawal reaches it. A done task comes back with its commit, and is not run again.
    laptop.call("DELETE", f"/tasks/{heavy['id']}/approval")
    wait_synced(server, f"/tasks/{heavy['id']}", approved=False)
    laptop.post(f"/tasks/{heavy['id']}/approval")
    share(server, labels=["gpu"])
    commit = laptop.wait_done(heavy)["end_commit"]
    laptop.post(f"/tasks/{heavy['id']}/move", machine="laptop")
    back = laptop.wait_task(heavy, lambda task: task["branch"] and task["end_commit"])
    assert (back["end_commit"], back["run"]) == (commit, None)
    assert laptop.land(heavy)["state"] == "landed"
    assert "heavy" in origin.files("main")
    assert [each for each in news(laptop) + news(server) if "took over" in each] == []


def test_a_landing_is_refused_by_origin_once_another_machine_has_the_baton(fleet, repo):
    laptop = fleet.add("laptop")
    project = laptop.add_project(repo)
    assert laptop.refusal("PATCH", "/hub/terms", shares=[project])["code"] == "no_origin"
    origin = repo.with_origin()
    share(laptop, shares=[project])
    lost, kept = (laptop.finish_task(project, f"touch {name}") for name in ("lost", "kept"))
    ref = f"refs/dalang/batons/{lost['id']}"
    wait_for(lambda: '"done":true' in origin.git("for-each-ref", "--format=%(body)", ref))
    # As a takeover of which this machine has not heard.
    theirs = origin.git("log", "-1", "--format=%B", ref).replace('"laptop"', '"server"')
    origin.git(
        "update-ref", ref, origin.git("commit-tree", "-p", ref, "-m", theirs, f"{ref}^{{tree}}")
    )

    laptop.post("/landings", task_ids=[lost["id"], kept["id"]])
    laptop.wait_landing(kept, "landed")
    assert origin.files("main") == {"README.md", "kept"}
    assert any("server took over" in each for each in news(laptop))
    assert "lost" in repo.files(laptop.get(f"/tasks/{lost['id']}/snapshots")[0]["commit"])
