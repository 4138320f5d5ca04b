import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from dalang.work.snapshots import timeline
from dalang.work.snapshots.models import Snapshot
from tests.support.in_process import app_at
from tests.support.repos import Repo
from tests.support.waiting import wait_for


def idle_task(server, project):
    """A live task, and its worktree for the test to change as an agent would."""
    task = server.wait_status(server.start_task(project, "sleep 600"), "working")
    return task, Repo(task["worktree"])


def snapshots(server, task):
    return server.get(f"/tasks/{task['id']}/snapshots")


def take(server, task):
    return server.post(f"/tasks/{task['id']}/snapshots")


def rewind(server, task, snapshot):
    return server.post(f"/tasks/{task['id']}/rewind", snapshot=snapshot)


def state(worktree):
    files = {
        str(path.relative_to(worktree.path)): (path.lstat().st_mode, path.read_bytes())
        for path in worktree.path.rglob("*")
        if path.is_file()
    }
    return files, worktree.tip(), worktree.git("branch", "--show-current")


def test_changes_are_snapshotted_while_the_agent_works(server, repo, project):
    task, worktree = idle_task(server, project)

    def newest_has(name):
        return any(name in repo.files(each["commit"]) for each in snapshots(server, task)[:1])

    (worktree.path / "new/empty").mkdir(parents=True)
    worktree.write({"first": ""})
    wait_for(lambda: newest_has("first"))
    worktree.write({"new/empty/second": ""})
    wait_for(lambda: newest_has("new/empty/second"))
    head = worktree.commit({"first": ""})
    wait_for(lambda: snapshots(server, task)[0]["head"] == head)


def test_an_ignored_checkpoint_is_a_change_worth_a_snapshot(server, repo, project):
    repo.commit({".gitignore": ".claude/\n"})
    task = server.finish_task(project, "mkdir .claude; echo Next > .claude/WAL.md")
    assert ".claude/WAL.md" in repo.files(wait_for(lambda: snapshots(server, task))[0]["commit"])


def test_a_snapshot_touches_nothing_of_the_agents(server, repo, project, tmp_path):
    repo.commit({".gitignore": "*.log\n", "gone": "", "forced.log": "1\n"})
    task, worktree = idle_task(server, project)
    worktree.write({"README.md": "staged\n"})
    worktree.git("add", "README.md")
    worktree.write({"README.md": "edited\n", "new": "new\n", "a.log": "", "forced.log": "2\n"})
    (worktree.path / "gone").unlink()
    for name in ("reference-transaction", "post-index-change", "pre-commit"):
        (hook := repo.path / ".git/hooks" / name).write_text(f"#!/bin/sh\ntouch {tmp_path}/hooked")
        hook.chmod(0o755)
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", "false")
    index = repo.path / ".git/worktrees" / task["id"] / "index"
    index.with_suffix(".lock").touch()
    before = index.read_bytes(), state(worktree)

    snapshot = take(server, task)

    commit = snapshot["commit"]
    assert repo.files(commit) == {".gitignore", "README.md", "new", "forced.log"}
    assert (repo.show(commit, "README.md"), repo.show(commit, "forced.log")) == ("edited", "2")
    assert repo.tip(f"{commit}^") == snapshot["head"] == worktree.tip()
    assert repo.git("for-each-ref", "--points-at", commit, "--format=%(refname)").startswith(
        "refs/dalang/"
    )
    assert (index.read_bytes(), state(worktree)) == before
    assert not (tmp_path / "hooked").exists()
    assert take(server, task) == snapshot


def test_a_file_over_the_limit_is_named_and_never_overwritten(server, repo, project):
    task, worktree = idle_task(server, project)
    small = take(server, task)
    os.truncate(worktree.path / "README.md", 51 * 2**20)
    worktree.write({"other": ""})

    snapshot = take(server, task)

    assert snapshot["omitted"] == {"README.md": "larger than 50 MiB"}
    assert "other" in repo.files(snapshot["commit"])
    assert any("README.md (larger" in note["body"] for note in server.get("/notifications"))
    refusal = server.refusal("POST", f"/tasks/{task['id']}/rewind", snapshot=small["id"])
    assert "README.md" in refusal["message"]
    assert (worktree.path / "README.md").stat().st_size == 51 * 2**20


def test_a_rewind_restores_files_and_head_and_can_be_undone(server, repo, project):
    repo.commit({".gitignore": "build\n"})
    task, worktree = idle_task(server, project)
    worktree.write(
        {"README.md": "early\n", "draft": "early\n", "shape": "a file\n", "build": "kept"}
    )
    early, early_state = take(server, task), state(worktree)
    for name in ("draft", "shape"):
        (worktree.path / name).unlink()
    worktree.commit({"README.md": "late\n", "committed": ""})
    worktree.write({"shape/now": "a folder\n", "run.sh": "#!/bin/sh\n"})
    (worktree.path / "run.sh").chmod(0o755)
    late_state = state(worktree)

    rewound = rewind(server, task, early["commit"][:12])

    assert state(worktree) == early_state
    assert worktree.git("status", "--porcelain") == " M README.md\n?? draft\n?? shape"
    rewind(server, task, rewound["undo_id"])
    assert state(worktree) == late_state


def test_a_rewind_leaves_a_half_done_merge(server, repo, project):
    task, worktree = idle_task(server, project)
    worktree.commit({"README.md": "agent\n"})
    calm, calm_state = take(server, task), state(worktree)
    repo.commit({"README.md": "person\n"})
    worktree.git("merge", "main", check=False)

    undo = rewind(server, task, calm["id"])["undo_id"]

    assert (state(worktree), worktree.git("status", "--porcelain")) == (calm_state, "")
    (commit,) = [each["commit"] for each in snapshots(server, task) if each["id"] == undo]
    assert "<<<<<<<" in repo.show(commit, "README.md")


def test_rewinding_a_landed_task_rebuilds_and_reopens_it(server, project):
    task = server.finish_task(project, "echo one > a")
    server.land(task)
    server.wait_task(task, lambda t: t["worktree"] is None)

    rewind(server, task, snapshots(server, task)[-1]["id"])

    reopened = server.task(task)
    assert (reopened["stage"], reopened["landing"]) == ("executing", None)
    assert Path(reopened["worktree"], "a").read_text() == "one\n"


def test_any_two_snapshots_can_be_compared(server, project):
    task, worktree = idle_task(server, project)
    taken = []
    for name in "abc":
        worktree.write({name: name})
        taken.append(take(server, task)["id"])

    def changes(snapshot, **against):
        diff = server.get(f"/tasks/{task['id']}/snapshots/{snapshot}/diff", **against)
        return [(file["path"], file["kind"]) for file in diff["files"]]

    assert changes(taken[0]) == [("a", "added")]
    assert changes(taken[2]) == [("c", "added")]
    assert changes(taken[0], against=taken[2]) == [("b", "deleted"), ("c", "deleted")]
    other, _ = idle_task(server, project)
    assert (
        server.refusal("POST", f"/tasks/{other['id']}/rewind", snapshot=taken[0])["status"] == 404
    )


def test_a_fork_begins_where_the_snapshot_was(server, repo, project):
    task, worktree = idle_task(server, project)
    worktree.commit({"committed": ""})
    worktree.write({"draft": "then\n"})
    snapshot = take(server, task)
    worktree.write({"draft": "now\n"})

    fork = server.post(f"/tasks/{task['id']}/fork", snapshot=snapshot["id"], body="touch forked")
    server.post(f"/tasks/{fork['id']}/start")

    end = server.wait_done(fork)["end_commit"]
    assert repo.files(end) == {"README.md", "committed", "draft", "forked"}
    assert (repo.show(end, "draft"), worktree.read("draft")) == ("then", "now\n")
    assert repo.tip(f"{end}^") == worktree.tip()


NOW = datetime(2030, 1, 31, 12, tzinfo=UTC)


@given(st.lists(st.tuples(st.integers(0, 60 * 24 * 20), st.booleans()), min_size=1))
def test_thinning_keeps_the_recent_the_pinned_and_one_for_each_day(ages):
    all_of_them = [
        Snapshot(created_at=NOW - timedelta(minutes=age), pinned=pinned)
        for age, pinned in sorted(ages)
    ]

    dropped = timeline.surplus(all_of_them, NOW)

    kept = [each for each in all_of_them if each not in dropped]
    assert kept[0] is all_of_them[0]
    assert not any(each.pinned or NOW - each.created_at < timedelta(1) for each in dropped)
    assert {s.created_at.date() for s in kept} == {s.created_at.date() for s in all_of_them}
    old = [s.created_at.date() for s in kept if NOW - s.created_at > timedelta(8) and not s.pinned]
    assert len(old) == len(set(old))


async def test_thinning_removes_rows_and_refs_together(own_server, repo):
    task, worktree = idle_task(own_server, own_server.add_project(repo))
    for number in range(6):
        worktree.write({"file": str(number)})
        last = take(own_server, task)
    own_server.stop()

    async with app_at(own_server.home, days_later=30).running(reconcile=False) as app:
        assert await timeline.thin(app) >= 4  # five, unless midnight fell between them

    left = snapshots(own_server.start(), task)
    assert left[0] == last
    refs = repo.git("for-each-ref", "--format=%(objectname)", "refs/dalang/snapshots").split()
    assert sorted(refs) == sorted(each["commit"] for each in left)


def test_an_ignored_file_that_a_rewind_replaces_comes_back_with_the_undo(server, project):
    task, worktree = idle_task(server, project)
    worktree.write({"data.db": "early"})
    early = take(server, task)
    worktree.write({".gitignore": "data.db\n", "data.db": "precious"})

    undo = rewind(server, task, early["id"])["undo_id"]

    assert worktree.read("data.db") == "early"
    rewind(server, task, undo)
    assert worktree.read("data.db") == "precious"


async def test_thinning_spares_the_last_copy_of_a_file(own_server, repo):
    task, worktree = idle_task(own_server, own_server.add_project(repo))
    for number in range(3):
        worktree.write({"draft": str(number), "README.md": "edited"})
        with_draft = take(own_server, task)
    (worktree.path / "draft").unlink()
    with_edit = take(own_server, task)
    worktree.git("checkout", "README.md")
    take(own_server, task)
    own_server.stop()

    async with app_at(own_server.home, days_later=30).running(reconcile=False) as app:
        assert await timeline.thin(app) >= 1

    left = snapshots(own_server.start(), task)
    assert with_draft in left
    assert with_edit in left


def test_ignored_files_in_a_folder_that_a_rewind_replaces_come_back(server, repo, project):
    repo.commit({".gitignore": "*.db\n"})
    task, worktree = idle_task(server, project)
    worktree.write({"shape": "a file"})
    early = take(server, task)
    (worktree.path / "shape").unlink()
    worktree.write({"shape/code": "", "shape/data.db": "precious"})

    rewind(server, task, rewind(server, task, early["id"])["undo_id"])

    assert worktree.read("shape/data.db") == "precious"


def test_a_rewind_never_puts_a_file_in_the_place_of_a_nested_repository(server, project):
    task, worktree = idle_task(server, project)
    worktree.write({"shape": "a file"})
    early = take(server, task)
    (worktree.path / "shape").unlink()
    inner = Repo.create(worktree.path / "shape/inner")

    server.refusal("POST", f"/tasks/{task['id']}/rewind", snapshot=early["id"])

    assert inner.files() == {"README.md"}
