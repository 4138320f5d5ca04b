import tarfile
from pathlib import Path

import pytest

from dalang.base.notifications.service import list_notifications
from dalang.core.unit_of_work import Paging
from tests.support.in_process import app_at
from tests.support.repos import Repo
from tests.support.untidy import allow, work
from tests.support.waiting import wait_for


def test_only_merged_and_unlocked_branches_go_on_each_side(server, project, repo, tmp_path):
    start, at = repo.tip(), f"/projects/{project}/branches"
    for name in ("merged", "ahead-on-origin", "held", "needed", "now"):
        repo.git("branch", name)
    origin = repo.with_origin()
    repo.git("fetch", "--quiet")
    repo.git("remote", "set-head", "origin", "main")
    origin.commit_aside("ahead-on-origin", start, {"a": "1"})  # after our last fetch
    repo.commit_aside("unmerged", start, {"b": "1"})
    repo.git("tag", "main", "unmerged")  # a tag must not pass for the base
    repo.git("worktree", "add", "--quiet", tmp_path / "held", "held")
    repo.git("worktree", "add", "--quiet", "--detach", tmp_path / "detached", start)
    repo.git("switch", "--quiet", "now")
    server.post("/tasks", project=project, title="Later", base_branch="needed")
    live = server.wait_status(server.start_task(project, "sleep 600"), "working")

    listed = server.get(at)
    names = [branch["name"] for branch in listed["branches"]]
    results = server.post(f"{at}/clean", names=[*names, "unmerged", "absent"], scope="both")

    assert {branch["name"]: branch["locks"] for branch in listed["branches"]} == {
        "merged": [],
        "ahead-on-origin": [],
        "now": ["current"],
        "main": ["base", "task"],
        "held": ["worktree"],
        "needed": ["task"],
        live["branch"]: ["worktree", "task", "run"],
    }
    assert {each["name"]: each["deleted"] for each in results if each["deleted"]} == {
        "merged": ["local", "remote"],
        "ahead-on-origin": ["local"],
    }
    assert [each["name"] for each in results if not each["problem"]] == ["merged"]
    left = origin.git("for-each-ref", "--format=%(refname:strip=2)", "refs/heads").split()
    assert left == ["ahead-on-origin", "held", "main", "needed", "now"]
    assert repo.git("branch", "--list", "merged", "ahead-on-origin") == ""
    assert server.refusal("POST", f"{at}/clean", names=["--all"])["status"] == 422
    assert "locked" in server.cli("branch", "delete", "held", cwd=repo.path).stderr
    assert "b" in repo.files(server.call("DELETE", at, params={"name": "unmerged"})["copy_ref"])
    assert repo.git("branch", "--list", "unmerged") == ""


def listed(server, project):
    return {row["path"]: row for row in server.get(f"/projects/{project}/worktrees")}


def at_risk(server, project, path):
    [stats] = [e for e in server.get(f"/projects/{project}/worktrees/stats") if e["path"] == path]
    return stats["changed_files"], stats["commits_at_risk"]


def delete(server, project, *paths):
    body = {"paths": [*map(str, paths)], "delete_branch": True}
    return server.post(f"/projects/{project}/worktrees/delete", **body)


@pytest.fixture
def live(server, project):
    task = server.start_task(project, "echo draft > draft; sleep 600")
    wait_for(Path(task["worktree"], "draft").exists)
    return task


def test_a_live_worktree_is_listed_with_warnings(server, project, repo, live):
    row = listed(server, project)[live["worktree"]]
    assert (row["run_id"], len(row["warnings"]), row["orphan"]) == (live["run_id"], 2, False)
    assert at_risk(server, project, live["worktree"]) == (1, 0)
    draft = server.get(f"/projects/{project}/file", path="draft", worktree=live["id"])
    assert draft["text"] == "draft\n"
    refused = server.cli("worktree", "delete", live["id"], cwd=repo.path).stderr
    assert all(words in refused for words in ("is live", "not finished", "1 uncommitted file"))


def test_deleting_a_live_worktree_ends_its_run_and_takes_a_snapshot(server, project, repo, live):
    [result] = delete(server, project, live["worktree"])
    assert (result["removed"], server.task(live)["run"]["status"]) == (True, "exited")
    assert repo.show(server.get(f"/tasks/{live['id']}/snapshots")[0]["commit"], "draft") == "draft"
    assert result["branch"]["problem"].endswith("locked: an open task uses it.")


def test_deleting_a_finished_worktree_keeps_its_branch_and_nested_repository(server, project, repo):
    done = allow(server, work(server, project, "touch work; git init -q inner; touch inner/file"))
    assert at_risk(server, project, done["worktree"]) == (1, 1)
    [result] = delete(server, project, done["worktree"])
    assert (result["removed"], list(listed(server, project))) == (True, [str(repo.path)])
    assert "work" in repo.files(result["branch"]["copy_ref"])
    assert server.get("/storage/kept", task=done["id"])[0]["paths"] == ["inner/"]


def test_only_an_unused_stray_inside_the_home_goes_and_is_archived(
    server, project, repo, live, tmp_path
):
    repo.git("worktree", "add", "--quiet", "--detach", outside := tmp_path.resolve() / "outside")
    stray, used = (server.home.worktrees / project / name for name in ("stray", "used"))
    for folder in (stray, used):
        Repo(folder).write({"notes": "precious"})
    server.tmux("split-window", "-t", f"=run-{live['run_id']}:", "-c", used, "sleep 600")
    (tmp_path / "alias").symlink_to(stray.parent)
    assert [path for path, row in listed(server, project).items() if row["orphan"]] == [str(stray)]
    assert at_risk(server, project, str(stray)) == (None, None)

    staying = [repo.path, outside, used]
    results = delete(server, project, *staying, stray / "..", tmp_path / "alias" / "stray")

    assert [result["removed"] for result in results] == [False] * 4 + [True]
    assert listed(server, project).keys() == {live["worktree"], *map(str, staying)}
    with tarfile.open(results[-1]["archive"]) as archive:
        assert "stray/notes" in archive.getnames()


async def test_boot_reports_an_orphan_and_leaves_it(new_server):
    (stray := new_server.home.worktrees / "sample" / "stray").mkdir(parents=True)
    async with app_at(new_server.home).running(reconcile=False) as app:
        [told] = (await app.db.read(list_notifications, True, Paging())).items
    assert str(stray) in told.body
    assert stray.exists()
