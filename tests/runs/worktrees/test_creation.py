import json
import shutil
from pathlib import Path

from tests.support.repos import Repo
from tests.support.waiting import wait_for


def test_each_task_has_its_own_branch_folder_and_port(server, repo, project):
    script = 'echo "$DALANG_TASK_ID $DALANG_RUN_ID $DALANG_PORT $DALANG_BASE_COMMIT" > told'
    config = (repo.path / ".git/config").read_bytes()

    tasks = [server.wait_done(t) for t in [server.start_task(project, script) for _ in range(4)]]

    for task in tasks:
        assert task["branch"] == f"dalang/{task['id']}"
        told = repo.show(task["branch"], "told").split()
        assert told == [task["id"], task["run_id"], str(task["port"]), repo.tip()]
        assert {p.name for p in Path(task["worktree"]).iterdir()} == {".git", "README.md", "told"}
    assert len({task["port"] for task in tasks}) == 4
    assert repo.git("status", "--porcelain") == ""
    assert (repo.path / ".git/config").read_bytes() == config


def test_copied_files_are_there_for_setup_but_never_committed(server, repo):
    repo.write({".env": "SECRET=1\n", "conf/a.local": "a\n"})
    project = server.add_project(repo, copy=[".env", "conf/*.local", "absent"], setup="cat .env")

    task = server.finish_task(project, "cp conf/a.local seen")

    assert Path(task["worktree"], ".env").read_text() == "SECRET=1\n"
    assert repo.files(task["branch"]) == {"README.md", "seen"}
    assert [file["path"] for file in server.get(f"/tasks/{task['id']}/diff")["files"]] == ["seen"]


def test_a_launch_that_fails_after_its_branch_was_made_can_be_retried(server, repo, tmp_path):
    project = server.add_project(repo, setup=f"test -e {tmp_path}/ok || (echo no disk; exit 3)")
    task = server.wait_status(server.start_task(project, "touch a"), "failed")
    assert task["run"]["detail"] == "The setup command exited with 3.\nno disk"
    assert "no disk" in server.get(f"/runs/{task['run_id']}/log")["text"]
    assert repo.tip(task["branch"]) == repo.tip()

    (tmp_path / "ok").touch()
    server.post(f"/tasks/{task['id']}/start")

    assert "a" in repo.files(server.wait_done(task)["end_commit"])


def test_stop_does_not_wait_for_setup(server, repo):
    task = server.start_task(server.add_project(repo, setup="sleep 7101"), "touch a")
    wait_for(lambda: server.running("7101"))
    assert server.task(task)["run"]["detail"] == "Running setup"

    assert server.post(f"/runs/{task['run_id']}/stop")["status"] == "exited"

    assert not server.running("7101")
    assert not Path(task["worktree"], "a").exists()


def test_lfs_that_is_configured_but_unused_then_required(server, repo, project):
    repo.commit({".lfsconfig": "[lfs]\nurl = file:///nowhere\n"})
    assert server.land(server.finish_task(project, "touch a"))["state"] == "landed"
    wait_for(lambda: len(repo.git("worktree", "list").splitlines()) == 1)

    repo.commit({".gitattributes": "*.bin filter=lfs\n", "big.bin": "pointer\n"})
    repo.git("config", "filter.lfs.process", "git-lfs-that-is-not-installed filter-process")
    repo.git("config", "filter.lfs.required", "true")
    task = server.wait_status(server.start_task(project, "true"), "failed")

    assert "Install git-lfs" in task["run"]["detail"]
    assert not Path(task["worktree"]).exists()
    assert repo.git("branch", "--list", task["branch"]) == ""
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_a_failing_checkout_hook_does_not_fail_a_good_worktree(server, repo, project):
    hook = repo.path / ".git/hooks/post-checkout"
    hook.write_text("#!/bin/sh\ntouch hooked\nexit 1\n")
    hook.chmod(0o755)
    assert "hooked" in repo.files(server.finish_task(project, "true")["end_commit"])


def test_a_worktree_deleted_by_hand_is_rebuilt_with_its_work(server, repo, project):
    task = server.start_task(project, "test -e draft || { echo words > draft; exit 1; }")
    server.wait_status(task, "failed")
    wait_for(lambda: server.get(f"/tasks/{task['id']}/snapshots"))
    shutil.rmtree(task["worktree"])

    server.post(f"/tasks/{task['id']}/start")

    assert repo.show(server.wait_done(task)["end_commit"], "draft") == "words"


def test_a_folder_that_git_forgot_is_kept_aside(server, repo, project):
    task = server.start_task(project, "test -e draft || { echo one > draft; exit 1; }")
    server.wait_status(task, "failed")
    wait_for(lambda: server.get(f"/tasks/{task['id']}/snapshots"))
    shutil.rmtree(repo.path / ".git/worktrees" / task["id"])
    Path(task["worktree"], "draft").write_text("two\n")

    server.post(f"/tasks/{task['id']}/start")

    server.wait_done(task)
    (aside,) = Path(task["worktree"]).parent.glob("*.aside-*")
    assert (aside / "draft").read_text() == "two\n"
    assert any(str(aside) in note["body"] for note in server.get("/notifications"))


def test_the_users_own_stale_worktree_is_not_pruned(server, repo, project, tmp_path):
    repo.git("worktree", "add", "--quiet", tmp_path / "on-a-stick")
    (tmp_path / "on-a-stick").rename(tmp_path / "unplugged")

    task = server.finish_task(project, "touch a")
    server.land(task)
    server.wait_task(task, lambda t: t["worktree"] is None)

    (tmp_path / "unplugged").rename(tmp_path / "on-a-stick")
    assert Repo(tmp_path / "on-a-stick").git("branch", "--show-current") == "on-a-stick"


def test_a_folder_that_an_older_database_does_not_know_is_kept_aside(server, project):
    task = server.post("/tasks", project=project, title="A task", body="true")
    Repo(folder := server.home.worktrees / project / task["id"]).write({"work": "precious"})
    server.wait_done(server.post(f"/tasks/{task['id']}/start"))
    (aside,) = folder.parent.glob("*.aside-*")
    assert (aside / "work").read_text() == "precious"


def test_what_setup_makes_is_not_the_agents_work(server, repo):
    project = server.add_project(repo, setup="mkdir .venv; touch .venv/big")
    task = server.finish_task(project, "touch a .venv/later")
    assert repo.files(task["branch"]) == {"README.md", "a"}


def test_the_callers_path_serves_the_agent_and_verify(server, repo, project, tmp_path):
    (tool := tmp_path / "own-tool").write_text("#!/bin/sh\necho made > made\n")
    tool.chmod(0o755)
    do = ("do", "Format\nown-tool", "--verify", "own-tool", "--land", "--json")

    done = server.cli(*do, cwd=repo.path, env={"PATH": f"{tmp_path}:{server.env['PATH']}"})

    assert json.loads(done.stdout)["landing"]["verified"]
    assert repo.read("made") == "made\n"


def test_a_copy_past_its_limit_copies_nothing(server, repo):
    repo.write({"local/a.env": "secret"})
    with (repo.path / "local/huge").open("wb") as sparse:
        sparse.truncate(2 * 2**30)
    task = server.start_task(server.add_project(repo, copy=["local/a.env", "local"]), "true")

    assert "Narrow it" in server.wait_status(task, "failed")["run"]["detail"]
    assert not Path(task["worktree"], "local").exists()
