"""Landing where the target is checked out."""

import pytest

from tests.support.repos import Repo
from tests.support.waiting import wait_for


def users_state(repo):
    files = {
        p: p.read_bytes() for p in repo.path.rglob("*") if p.is_file() and ".git" not in p.parts
    }
    return files, repo.git("diff", "--cached"), repo.git("diff"), repo.git("stash", "list")


def test_a_dirty_checkout_takes_one_task_and_holds_the_other(server, repo, project):
    repo.commit({"staged": "1\n", "unstaged": "1\n", ".gitignore": "ignored\n"})
    clashing = server.finish_task(project, "echo agent >> unstaged")
    apart = server.finish_task(project, "echo agent > other")
    repo.git("config", "merge.autoStash", "true")
    repo.write({"staged": "2\n", "unstaged": "2\n", "untracked": "2\n", "ignored": "2\n"})
    repo.git("add", "staged")
    files, *rest = users_state(repo)

    held, landed = server.land(clashing), server.land(apart)

    assert held["state"] == "waiting"
    assert "unstaged" in held["reason"]
    assert server.get("/landings", task_id=clashing["id"])[0]["files"] == ["unstaged"]
    assert (landed["state"], landed["commit"]) == ("landed", repo.tip())
    assert users_state(repo) == (files | {repo.path / "other": b"agent\n"}, *rest)

    repo.write({"unstaged": "1\n"})
    server.wait_landing(clashing, "landed")
    assert repo.read("unstaged") == "1\nagent\n"


@pytest.mark.parametrize(
    ("users_file", "script"),
    [
        ("notes", "echo agent > notes"),
        ("secret.local", "echo agent > secret.local; git add -f secret.local"),
        ("place", "mkdir place; echo agent > place/file"),
        ("place/file", "echo agent > place"),
        ("docs/db.local", "mv docs manual; ln -s manual docs"),
        ("-n *", "echo agent > './-n *'"),
    ],
    ids=[
        "untracked",
        "ignored",
        "file where a folder goes",
        "folder where a file goes",
        "ignored, in a folder that a link replaces",
        "odd name",
    ],
)
def test_a_file_outside_git_is_never_overwritten(server, repo, project, users_file, script):
    repo.commit({".gitignore": "*.local\n", "docs/index": ""})
    task = server.finish_task(project, script)
    repo.write({users_file: "mine\n"})

    landing = server.land(task)

    assert landing["state"] == "waiting"
    assert users_file in landing["reason"]
    assert repo.read(users_file) == "mine\n"


def test_a_target_that_is_checked_out_in_another_worktree(server, repo, project, tmp_path):
    repo.git("switch", "--quiet", "--create", "side")
    repo.git("worktree", "add", "--quiet", tmp_path / "elsewhere", "main")
    elsewhere = Repo(tmp_path / "elsewhere")

    landing = server.land(server.finish_task(project, "echo hi > new"))

    assert landing["commit"] == elsewhere.tip() == repo.tip("main")
    assert (elsewhere.read("new"), elsewhere.git("status", "--porcelain")) == ("hi\n", "")
    assert not (repo.path / "new").exists()


def test_a_target_that_is_checked_out_nowhere(server, repo, project):
    repo.git("switch", "--quiet", "--detach")
    landing = server.land(server.finish_task(project, "touch new"))
    assert landing["commit"] == repo.tip("main") != repo.tip()


def test_a_rebase_of_the_target_is_waited_out(server, repo, project):
    repo.commit({"second": ""})
    task = server.finish_task(project, "touch new")
    repo.git("rebase", "--exec", "false", "HEAD^", check=False)

    assert "being rebased" in server.land(task)["reason"]

    repo.git("rebase", "--abort")
    assert server.wait_landing(task, "landed")["landing"]["commit"] == repo.tip()


def test_a_held_index_lock_is_waited_out(server, repo, project):
    task = server.finish_task(project, "touch new")
    (lock := repo.path / ".git" / "index.lock").touch()

    assert "index.lock" in server.land(task)["reason"]

    lock.unlink()
    server.post(f"/tasks/{task['id']}/land")
    assert server.wait_landing(task, "landed")["landing"]["commit"] == repo.tip()


def test_a_crash_between_the_merge_and_its_record(new_server, repo, tmp_path):
    server = new_server.start(DALANG_CRASH_AT="landing.moved")
    project = server.add_project(repo, verify=f"echo >> {tmp_path}/verifies")
    task = server.start_task(project, f"touch a; echo >> {tmp_path}/runs", land_when_done=True)
    server.process.wait(60)
    merge = repo.tip()
    repo.commit({"later": ""})

    server.start()

    assert server.wait_landing(task, "landed")["landing"]["commit"] == merge
    wait_for(lambda: server.task(task)["worktree"] is None)
    states = [event["data"]["state"] for event in server.events(task, "landing.changed")]
    assert states == ["queued", "verifying", "landed"]
    assert (tmp_path / "verifies").read_text() == (tmp_path / "runs").read_text() == "\n"
