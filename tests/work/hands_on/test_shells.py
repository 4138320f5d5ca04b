from pathlib import Path

from tests.support.waiting import wait_for


def test_a_shell_finishes_nothing_and_ends_with_the_worktree(server, project, repo):
    task = server.wait_status(server.start_task(project, "exit 1"), "failed")
    url = f"/tasks/{task['id']}/shell"
    shell = server.post(url)
    assert server.post(url)["id"] == shell["id"]
    server.post(f"/runs/{shell['id']}/messages", text="echo $DALANG_TASK_ID > by-hand; exit 0")
    wait_for(lambda: server.get(url) is None)
    assert server.task(task)["outcome"] == "in_progress"

    server.post(url)
    server.post(f"/tasks/{task['id']}/done")
    server.wait_done(task)
    server.land(task)
    server.wait_task(task, lambda landed: landed["worktree"] is None)
    assert (repo.read("by-hand"), server.get(url)) == (f"{task['id']}\n", None)
    assert server.refusal("POST", url)["code"] == "no_worktree"


def test_a_worktree_that_went_is_built_again(server, project):
    task = server.finish_task(project, "echo a > a")
    server.call("DELETE", f"/tasks/{task['id']}")
    server.post(f"/tasks/{task['id']}/restore")
    server.wait_task(task, lambda found: found["worktree"] is None)
    assert Path(server.post(f"/tasks/{task['id']}/worktree")["path"], "a").exists()
