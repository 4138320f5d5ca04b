"""What git does not hold outlives its worktree."""

import io
import os
import tarfile
from pathlib import Path

import pytest

from tests.support.repos import Repo
from tests.support.waiting import wait_for

IGNORED = "lib/\n.env\n*.log\ndist/\nnode_modules/\ndata/\n"


@pytest.fixture(autouse=True)
def ignoring(repo):
    repo.commit({".gitignore": IGNORED})


def land(server, task):
    assert server.land(task)["state"] == "landed"
    server.wait_task(task, lambda t: t["worktree"] is None)


def stopped_task(server, project, script):
    """Its agent does nothing when it is started again."""
    once = f'test -e "$HOME/$DALANG_TASK_ID" && exit 1; touch "$HOME/$DALANG_TASK_ID"; {script}'
    return server.wait_status(server.start_task(project, f"{once}; exit 1"), "failed")


def delete(server, task):
    server.call("DELETE", f"/tasks/{task['id']}", params={"confirm": True})
    wait_for(lambda: server.events(task, "worktree.removed"))


def start_again(server, task):
    server.post(f"/tasks/{task['id']}/restore")
    server.post(f"/tasks/{task['id']}/start")
    server.wait_task(task, lambda t: t["worktree"] and t["run"]["status"] == "failed")
    return Repo(task["worktree"])


def kept_paths(server, task):
    return [path for kept in server.get("/storage/kept", task=task["id"]) for path in kept["paths"]]


def told(server, task):
    notes = (note for note in server.get("/notifications") if note["task_id"] == task["id"])
    return [(note["level"], note["body"]) for note in notes if "storage kept" in note["body"]]


def test_ignored_source_that_did_not_land_is_kept_with_a_warning(server, project):
    task = server.finish_task(project, "mkdir -p web/lib; echo api > web/lib/api.js; touch a")

    land(server, task)

    (kept,) = server.get("/storage/kept", task=task["id"])
    assert Path(kept["folder"], "web/lib/api.js").read_text() == "api\n"
    ((level, body),) = told(server, task)
    assert (level, "web/lib/api.js" in body) == ("warning", True)


def test_logs_and_build_output_are_kept_without_a_word(server, project):
    task = server.finish_task(project, "mkdir dist; touch dist/app.js run.log a")
    land(server, task)
    assert (kept_paths(server, task), told(server, task)) == (["dist/app.js", "run.log"], [])


def test_an_unignored_file_with_only_the_name_of_a_cache_is_kept(server, project):
    doubtful = ["demo/.venv/site.py", "tests/app/.next/page.js"]
    made = ["tests/__pycache__/a.pyc", ".next/page.js", "web/.venv/.bin/x"]
    script = "; ".join(f"install -D /dev/null {path}" for path in ["a", *doubtful, *made])
    task = server.finish_task(project, script)

    land(server, task)

    assert kept_paths(server, task) == doubtful


def test_a_repository_among_packages_is_kept(server, project):
    clone = "node_modules/@shop/ui"
    script = f"git init -q {clone}; touch a {clone}/mine.js"
    task = server.finish_task(project, script)
    land(server, task)
    assert kept_paths(server, task) == [f"{clone}/"]


def test_an_edit_to_an_unignored_file_of_setups_is_kept_with_a_warning(server, repo):
    project = server.add_project(repo, setup="echo 1 > lock.json")
    task = server.finish_task(project, "echo 22 > lock.json; touch a")
    land(server, task)
    assert [level for level, _ in told(server, task)] == ["warning"]


def test_what_can_be_made_again_is_not_kept(server, repo):
    repo.write({".env": "KEY=1\n"})
    setup = "mkdir data; touch data/seed; echo PORT=1 >> .env; git clone -q $DALANG_REPO lib"
    project = server.add_project(repo, copy=[".env"], setup=setup)
    task = server.finish_task(
        project, "mkdir node_modules; touch node_modules/x node_modules/.bin a; git -C lib status"
    )

    land(server, task)

    assert kept_paths(server, task) == []


def test_an_edit_among_installed_packages_is_kept(server, repo):
    files = "node_modules/pad/index.js node_modules/pad/package.json node_modules/.bin"
    project = server.add_project(repo, setup=f"mkdir -p node_modules/pad; touch {files}")
    task = server.finish_task(project, "touch a node_modules/pad/.cache")
    Repo(task["worktree"]).write({"node_modules/pad/index.js": "patched"})

    land(server, task)

    assert kept_paths(server, task) == ["node_modules/pad/index.js"]


def test_an_ignored_file_or_a_repository_that_is_deleted_later_is_kept(server, project):
    script = "mkdir data; echo mine > data/notes; touch data/stays run.log; git init -q lib"
    task = stopped_task(server, project, script)
    server.post(f"/tasks/{task['id']}/snapshots")
    assert kept_paths(server, task) == []

    Repo(task["worktree"]).git("clean", "-ffdxq", "lib", "data/notes", "run.log")
    server.post(f"/tasks/{task['id']}/snapshots")

    (kept,) = server.get("/storage/kept", task=task["id"])
    assert kept["paths"] == ["data/notes", "lib/"]
    assert Path(kept["folder"], "data/notes").read_text() == "mine\n"


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_fork_gets_its_own_copy(server, project, is_removed):
    task = stopped_task(server, project, "echo key > .env; touch a")
    if is_removed:
        delete(server, task)

    fork = server.post(f"/tasks/{task['id']}/fork", body="echo more >> .env; cp .env seen")
    server.post(f"/tasks/{fork['id']}/start")

    assert Repo(server.wait_done(fork)["worktree"]).read("seen") == "key\nmore\n"
    kept = server.get("/storage/kept", task=task["id"])
    assert Repo(kept[0]["folder"] if is_removed else task["worktree"]).read(".env") == "key\n"


def test_a_staged_version_that_was_overwritten_has_one_snapshot(server, project, repo):
    task = stopped_task(server, project, "echo one > a; git add a; echo two > a")
    delete(server, task)

    found = server.get(f"/tasks/{task['id']}/snapshots")

    [staged] = [each for each in found if each["reason"] == "staged"]
    assert [repo.show(each["commit"], "a") for each in (staged, found[0])] == ["one", "two"]


def test_an_edited_copy_is_kept_outside_git_and_comes_back(server, repo):
    repo.write({"local.cfg": "KEY=1\n"})
    project = server.add_project(repo, copy=["local.cfg"])
    task = stopped_task(server, project, "echo HAND$((6*7)) >> local.cfg")

    delete(server, task)

    assert kept_paths(server, task) == ["local.cfg"]
    assert start_again(server, task).read("local.cfg") == "KEY=1\nHAND42\n"
    server.post(f"/tasks/{task['id']}/snapshots")
    assert "HAND42" not in repo.git("cat-file", "--batch-all-objects", "--batch")


def test_a_rebuilt_worktree_gets_everything_back(server, project):
    script = "echo key > .env; git init -q inner; echo x > inner/x; truncate -s 51M README.md"
    task = stopped_task(server, project, script)
    delete(server, task)

    worktree = start_again(server, task)

    assert (worktree.read(".env"), worktree.read("inner/x")) == ("key\n", "x\n")
    assert (worktree.path / "inner/.git/refs").is_dir()
    assert (worktree.path / "README.md").stat().st_size == 51 * 2**20


def test_setup_neither_overwrites_nor_trips_over_what_comes_back(server, repo):
    project = server.add_project(repo, setup="set -e; mkdir data; echo fresh | tee data/db > .env")
    task = stopped_task(server, project, "echo mine | tee .env data/db > data/more")
    delete(server, task)

    worktree = start_again(server, task)

    assert {worktree.read(name) for name in (".env", "data/db", "data/more")} == {"mine\n"}
    assert kept_paths(server, task) == []


def test_teardown_cannot_delete_the_only_copy(server, repo):
    project = server.add_project(repo, teardown="git clean -fdxq; echo dump > dump.sql")
    task = server.finish_task(project, "echo key > .env; touch a")
    land(server, task)
    assert kept_paths(server, task) == [".env", "dump.sql"]


def test_a_name_that_is_not_text_is_kept(server, project):
    task = server.finish_task(project, "touch a")
    Repo(task["worktree"]).write({os.fsdecode(b"lib/caf\xe9.js"): "odd"})
    land(server, task)
    assert kept_paths(server, task) == ["lib/caf\ufffd.js"]


@pytest.mark.parametrize("point", ["worktree.files_kept", "worktree.trashed"])
def test_a_kill_during_a_removal_loses_nothing_and_tells_once(new_server, repo, point):
    server = new_server.start(DALANG_CRASH_AT=point)
    task = stopped_task(server, server.add_project(repo), "echo key > .env")
    server.call("DELETE", f"/tasks/{task['id']}", params={"confirm": True})
    server.process.wait(30)

    server.start()
    wait_for(lambda: server.events(task, "worktree.removed"))

    assert (kept_paths(server, task), len(told(server, task))) == ([".env"], 1)


def test_kept_files_can_be_downloaded(server, project):
    task = stopped_task(server, project, "echo key > .env")
    delete(server, task)
    (kept,) = server.get("/storage/kept", task=task["id"])

    reply = server.http.get(f"/api/storage/kept/{kept['id']}/archive")

    with tarfile.open(fileobj=io.BytesIO(reply.content)) as archive:
        assert archive.extractfile(f"{kept['id']}/.env").read() == b"key\n"


def test_the_command_gives_files_back_and_overwrites_none(server, project, tmp_path):
    task = stopped_task(server, project, "echo key > .env; mkdir lib; echo a > lib/a.js")
    delete(server, task)
    (target := Repo(tmp_path / "back")).write({".env": "mine"})

    done = server.cli("storage", "kept", task["id"], "--to", target.path)

    assert (target.read(".env"), target.read("lib/a.js")) == ("mine", "a\n")
    assert ".env is there already" in done.stderr


def test_kept_files_can_be_deleted_early(server, project):
    task = stopped_task(server, project, "echo key > .env")
    delete(server, task)
    (kept,) = server.get("/storage/kept", task=task["id"])

    assert server.cli("storage", "forget", kept["id"], "--yes").returncode == 0

    assert kept_paths(server, task) == []
    assert server.refusal("DELETE", f"/storage/kept/{kept['id']}")["status"] == 404
