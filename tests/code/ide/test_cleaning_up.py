import tarfile
from pathlib import Path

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


def test_deleting_a_worktree_warns_keeps_a_copy_and_stays_inside_the_home(
    server, project, repo, tmp_path
):
    at = f"/projects/{project}/worktrees"
    live = server.start_task(project, "echo draft > draft; sleep 600")
    done = allow(server, work(server, project, "touch work; git init -q inner; touch inner/file"))
    wait_for(Path(live["worktree"], "draft").exists)
    repo.git("worktree", "add", "--quiet", "--detach", outside := tmp_path.resolve() / "outside")
    stray, used = (server.home.worktrees / project / name for name in ("stray", "used"))
    for folder in (stray, used):
        Repo(folder).write({"notes": "precious"})
    server.tmux("split-window", "-t", f"=run-{live['run_id']}:", "-c", used, "sleep 600")
    (tmp_path / "alias").symlink_to(stray.parent)

    rows = {row["path"]: row for row in server.get(at)}
    stats = {
        each["path"]: (each["changed_files"], each["commits_at_risk"])
        for each in server.get(f"{at}/stats")
    }

    assert [path for path, row in rows.items() if row["orphan"]] == [str(stray)]
    assert rows[live["worktree"]]["run_id"] == live["run_id"]
    assert len(rows[live["worktree"]]["warnings"]) == 2
    assert [stats[path] for path in (live["worktree"], done["worktree"], str(stray))] == [
        (1, 0),
        (1, 1),
        (None, None),
    ]
    assert (
        server.get(f"/projects/{project}/file", path="draft", worktree=live["id"])["text"]
        == "draft\n"
    )
    refused = server.cli("worktree", "delete", live["id"], cwd=repo.path).stderr
    assert all(words in refused for words in ("is live", "not finished", "1 uncommitted file"))

    staying = [str(path) for path in (repo.path, outside, used, stray / "..")]
    going = [live["worktree"], done["worktree"], str(tmp_path / "alias" / "stray")]
    results = server.post(f"{at}/delete", paths=staying + going, delete_branch=True)

    assert [result["removed"] for result in results] == [False] * 4 + [True] * 3
    assert {row["path"] for row in server.get(at)} == set(staying[:3])
    of_live, of_done, of_stray = results[4:]
    assert server.task(live)["run"]["status"] == "exited"
    assert repo.show(server.get(f"/tasks/{live['id']}/snapshots")[0]["commit"], "draft") == "draft"
    assert of_live["branch"]["problem"].endswith("locked: an open task uses it.")
    assert "work" in repo.files(of_done["branch"]["copy_ref"])
    assert server.get("/storage/kept", task=done["id"])[0]["paths"] == ["inner/"]
    with tarfile.open(of_stray["archive"]) as archive:
        assert "stray/notes" in archive.getnames()


async def test_boot_reports_an_orphan_and_leaves_it(new_server):
    (stray := new_server.home.worktrees / "sample" / "stray").mkdir(parents=True)
    async with app_at(new_server.home).running(reconcile=False) as app:
        [told] = (await app.db.read(list_notifications, True, Paging())).items
    assert str(stray) in told.body
    assert stray.exists()
