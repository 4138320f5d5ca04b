import json

import pytest

from tests.support.fleet import Fleet, news, wait_synced
from tests.support.repos import Repo
from tests.support.server import LISTENER
from tests.support.waiting import wait_for

pytestmark = pytest.mark.long

#: On the laptop it commits a part, leaves more and a checkpoint, and stays. Elsewhere it ends.
TRAVELLER = """if [ -e draft ]; then cat .claude/WAL.md draft > finished; exit; fi
echo one > committed; git add committed; git -c user.name=A -c user.email=a@b.c commit -qm Part
mkdir .claude; echo "next: finish" > .claude/WAL.md; echo two > draft; exec sleep 600"""


def share(machine, **terms):
    machine.call("PATCH", "/hub/terms", json=terms)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("pair")) as made:
        made.add("laptop").configure(agents={"rare": LISTENER})
        yield made.hub, made.add("server")


@pytest.fixture
def laptop(pair):
    yield pair[0]
    pair[0].post("/runs/stop")


@pytest.fixture
def server(pair):
    yield pair[1]
    share(pair[1], shares=[], work_for=[], labels=[])


@pytest.fixture
def origin(repo):
    return repo.with_origin()


@pytest.fixture
def project(laptop, server, repo, origin, tmp_path):
    """Both share it, and the server has it on autopilot. It works for nobody yet."""
    project = laptop.add_project(repo, verify="true")
    origin.git("clone", "--quiet", ".", (clone := Repo(tmp_path / "far" / project)).path)
    wait_synced(server, f"/projects/{project}")
    assert server.add_project(clone, verify="true") == project
    server.call("PUT", f"/projects/{project}/autopilot", json={"enabled": True})
    share(laptop, shares=[project])
    share(server, shares=[project], work_for=["stranger"])
    wait_for(lambda: laptop.get("/machines")[1]["shares"] == [project])
    return project


def add(machine, project, title, **fields):
    return machine.post("/tasks", project=project, title=title, body=f"touch {title}", **fields)


def wait_reason(server, task, words):
    def reasons():
        queue = server.get("/autopilot/queue", project=task["project_id"])
        return [each["reason"] for each in queue if each["title"] == task["title"]]

    wait_for(lambda: words in str(reasons()), reasons)


def test_only_a_clone_with_an_origin_is_shared(laptop, server, repo):
    wait_synced(server, f"/projects/{(project := laptop.add_project(repo))}")
    assert "Clone it" in server.refusal("PATCH", "/hub/terms", shares=[project])["message"]
    assert laptop.refusal("PATCH", "/hub/terms", shares=[project])["code"] == "no_origin"


def test_a_server_runs_only_what_it_agreed_to(laptop, server, project, repo, origin):
    own = add(laptop, project, "own", verify="false")
    exotic = add(laptop, project, "exotic", agent="rare")
    plain = add(laptop, project, "plain", land_when_done=True)
    for task in (own, exotic, plain):
        wait_reason(server, task, "approval")

    share(server, work_for=["laptop"])

    assert laptop.wait_landing(plain, "landed")["machine"] == "server"
    assert origin.files("main") == {"README.md", "plain"}
    wait_for(lambda: repo.tip() == origin.tip("main"), "the laptop's checkout to follow")
    wait_reason(server, exotic, "rare")
    assert not server.task(own)["approved"]


def test_a_task_waits_for_its_label_and_loses_a_withdrawn_approval(laptop, server, project):
    share(server, work_for=["laptop"])
    heavy = add(laptop, project, "heavy", labels=["GPU"])
    wait_reason(server, heavy, "It needs a machine that has: gpu.")
    laptop.call("DELETE", f"/tasks/{heavy['id']}/approval")
    wait_synced(server, f"/tasks/{heavy['id']}", approved=False)
    laptop.post(f"/tasks/{heavy['id']}/approval")
    share(server, labels=["gpu"])
    assert laptop.wait_done(heavy)["machine"] == "server"


def test_a_done_task_is_moved_with_its_commit_and_not_run_again(laptop, server, project, origin):
    share(server, work_for=["laptop"])
    commit = laptop.wait_done(task := add(laptop, project, "work"))["end_commit"]
    laptop.post(f"/tasks/{task['id']}/move", machine="laptop")
    back = laptop.wait_task(task, lambda task: task["branch"] and task["end_commit"])
    assert (back["end_commit"], back["run"]) == (commit, None)
    assert laptop.land(task)["state"] == "landed"
    assert "work" in origin.files("main")
    assert "took over: work" not in str(news(laptop) + news(server))


def test_a_moved_task_waits_for_approval_and_goes_on_from_its_checkpoint(
    laptop, server, project, origin
):
    moved = laptop.start_task(project, TRAVELLER, title="moved", land_when_done=True)
    wait_synced(server, path := f"/tasks/{moved['id']}", machine="laptop")
    for action in ("start", "done"):
        assert server.refusal("POST", f"{path}/{action}")["code"] == "task_is_elsewhere"
    wait_for((laptop.home.worktrees / project / moved["id"] / "draft").exists)

    assert laptop.cli("task", "move", moved["id"], "server").returncode == 0
    wait_for(lambda: any("Cannot go on here: moved" in each for each in news(server)))
    wait_synced(laptop, path, machine="server", run=None, worktree=None)
    assert not laptop.running("600")
    assert laptop.refusal("POST", f"/runs/{moved['run_id']}/resume")["status"] == 409
    assert server.get("/runs", project=project) == []
    assert "on its way" in server.refusal("POST", f"{path}/done")["message"]

    share(server, work_for=["laptop"])
    assert laptop.wait_landing(moved, "landed")["machine"] == "server"
    assert origin.show("main", "finished") == "next: finish\ntwo"
    assert origin.files("main") == {"README.md", "committed", "draft", "finished"}
    assert "Part" in origin.git("log", "--format=%s", "main").split("\n")
    assert "took over: moved" not in str(news(laptop) + news(server))


def test_work_travels_whole_and_origin_cannot_read_it(laptop, server, project, repo, origin):
    repo.commit({".gitignore": "private/\n", "unpushed": "MARKER of the user"})
    task = laptop.start_task(project, "exec sleep 600")
    here = Repo(laptop.wait_status(task, "working")["worktree"])
    share(server, work_for=["laptop"])
    here.commit({"committed": "MARKER 1"})
    here.write({"draft": "MARKER 2", "private/notes": "MARKER 3", "private/dropped": ""})
    last = laptop.post(f"/tasks/{task['id']}/snapshots")["commit"]
    wait_for(lambda: last in origin.git("for-each-ref", "--format=%(body)", "refs/dalang"))
    (here.path / "private/dropped").unlink()
    (here.path / "private/link").symlink_to("notes")

    laptop.post(f"/tasks/{task['id']}/move", machine="server")

    there = Repo(server.wait_status(task, "working")["worktree"])
    names = ("committed", "draft", "private/link")
    assert [there.read(name) for name in names] == ["MARKER 1", "MARKER 2", "MARKER 3"]
    assert not (there.path / "private/dropped").exists()
    stored = ("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
    readable = {*origin.git(*stored).split()}
    assert readable.isdisjoint({last, repo.tip(), repo.git("rev-parse", f"{last}:draft")})
    server.post("/runs/stop")


def test_a_move_that_could_not_work_is_refused(laptop, project):
    def refusal(task):
        return laptop.refusal("POST", f"/tasks/{task['id']}/move", machine="server")["message"]

    assert "has not started" in refusal(add(laptop, project, "new"))
    assert "never travel" in refusal(laptop.finish_task(project, "touch a", verify="true"))
    share(laptop, shares=[])
    task = laptop.finish_task(project, "touch b")
    assert "does not share" in refusal(task)
    laptop.post(f"/tasks/{task['id']}/cancel")
    assert "is over" in refusal(task)


def wait_baton(origin, task):
    """Its ref, once it says that the task is done."""
    ref = f"refs/dalang/batons/{task['id']}"
    wait_for(lambda: '"done":true' in origin.git("for-each-ref", "--format=%(body)", ref))
    return ref


def pass_baton(origin, task, **changes):
    """As a push of which no machine has heard."""
    ref = wait_baton(origin, task)
    baton = json.dumps(json.loads(origin.git("log", "-1", "--format=%b", ref)) | changes)
    link = origin.git("commit-tree", "-p", ref, "-m", "Baton", "-m", baton, f"{ref}^{{tree}}")
    origin.git("update-ref", ref, link)


def test_work_that_landed_unheard_is_not_landed_again_where_it_moves(
    laptop, server, project, repo, origin
):
    task = laptop.finish_task(project, "touch work", title="unheard")
    laptop.post(f"/tasks/{task['id']}/move", machine="server")
    wait_for(lambda: any("Cannot go on here: unheard" in each for each in news(server)))
    repo.git("push", "origin", f"{(commit := task['end_commit'])}:main")
    pass_baton(origin, task, landed={"target": "main", "commit": commit, "verified": True})

    share(server, work_for=["laptop"])

    assert laptop.wait_landing(task, "landed")["landing"]["commit"] == commit
    assert (origin.tip("main"), server.get("/runs", project=project)) == (commit, [])


def test_an_origin_that_refuses_batons_is_reported_and_tried_again(laptop, project, origin):
    origin.git("config", "receive.hideRefs", "refs/dalang")
    task = laptop.finish_task(project, "touch work")
    wait_for(lambda: any("not reaching origin" in each for each in news(laptop)))
    origin.git("config", "--unset", "receive.hideRefs")
    wait_baton(origin, task)


def test_no_pull_request_is_opened_once_another_machine_has_the_baton(laptop, project, origin):
    pass_baton(origin, task := laptop.finish_task(project, "touch work"), machine="third")
    laptop.post(f"/tasks/{task['id']}/land", destination="pull-request")
    wait_for(lambda: any("third took over" in each for each in news(laptop)))
    assert origin.git("branch") == "* main"


def test_a_landing_is_refused_by_origin_once_another_machine_has_the_baton(
    laptop, project, repo, origin
):
    lost, kept = (laptop.finish_task(project, f"touch {name}") for name in ("lost", "kept"))
    pass_baton(origin, lost, machine="server")

    laptop.post("/landings", task_ids=[lost["id"], kept["id"]])
    laptop.wait_landing(kept, "landed")
    assert origin.files("main") == {"README.md", "kept"}
    assert any("server took over" in each for each in news(laptop))
    assert "lost" in repo.files(laptop.get(f"/tasks/{lost['id']}/snapshots")[0]["commit"])
