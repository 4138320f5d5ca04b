"""Work is told from what `copy`, `setup` and tools made."""

from pathlib import Path

import pytest

from tests.support.repos import Repo
from tests.support.untidy import work as work_on
from tests.support.waiting import wait_for


def idle_task(server, project):
    task = server.wait_status(server.start_task(project, "sleep 600"), "working")
    return task, Repo(task["worktree"])


def take(server, task):
    return server.post(f"/tasks/{task['id']}/snapshots")


def every_object(repo):
    return repo.git("cat-file", "--batch-all-objects", "--batch")


@pytest.mark.parametrize(
    ("setup", "script", "work"),
    [
        ("mkdir db; touch db/dev.sqlite", "touch db/1.sql; git add -A", {"db/1.sql"}),
        ("mkdir db; touch db/dev.sqlite", "echo row > db/dev.sqlite; touch a", {"a"}),
        ("mkdir db; touch db/dev.sqlite", "touch db/dev.sqlite-wal a", {"a"}),
        ("echo stub > api.py", "echo written > api.py", {"api.py"}),
        ("echo stub > api.py", "echo stub > api.py; touch a", {"a"}),
        ("true", "mkdir -p web/node_modules/x; touch web/node_modules/x/i.js a", {"a"}),
        ("true", "mkdir -p e/lib; touch e/pyvenv.cfg e/lib/x.py e/main.py", {"e/main.py"}),
        ("true", "mkdir target; touch target/CACHEDIR.TAG target/x a", {"a"}),
        (
            "true",
            "mkdir -p fixtures/node_modules; touch fixtures/node_modules/x",
            {"fixtures/node_modules/x"},
        ),
        (
            "true",
            "mkdir -p tests/x/node_modules; touch tests/x/node_modules/i.js; git add -A",
            {"tests/x/node_modules/i.js"},
        ),
        (
            "true",
            "mkdir -p tests/e/bin; touch tests/e/pyvenv.cfg tests/e/bin/activate",
            {"tests/e/pyvenv.cfg", "tests/e/bin/activate"},
        ),
        (
            "true",
            "mkdir -p e2e/node_modules; touch a e2e/node_modules/.package-lock.json",
            {"a"},
        ),
    ],
    ids=[
        "work in setup's folder",
        "setup's database, written to",
        "the journal of setup's database",
        "setup's code, edited",
        "setup's code, generated again",
        "unignored node_modules",
        "a virtual environment among work",
        "a tagged cache",
        "a fixture with a cache's name",
        "modules that a test reads",
        "an environment that a test reads",
        "modules installed for tests",
    ],
)
def test_only_work_is_committed_and_snapshotted(server, repo, setup, script, work):
    task = server.finish_task(server.add_project(repo, setup=setup), script)

    assert repo.files(task["branch"]) == {"README.md", *work}
    assert repo.files(take(server, task)["commit"]) == {"README.md", *work}


def test_a_new_file_among_vendored_modules_is_work(server, repo, project):
    repo.commit({"node_modules/old.js": ""})
    task = server.finish_task(project, "touch node_modules/new.js")
    assert "node_modules/new.js" in repo.files(task["branch"])


@pytest.mark.parametrize(
    ("script", "lock"),
    [("touch a; git add -A", "1"), ("touch a lock", "1"), ("echo 3 >> lock", "1\n2\n3")],
    ids=["staged with the rest", "touched", "changed further"],
)
def test_a_tracked_file_that_setup_changed_is_work_only_once_edited(server, repo, script, lock):
    repo.commit({"lock": "1\n"})
    task = server.finish_task(server.add_project(repo, setup="echo 2 >> lock"), script)
    assert repo.show(task["branch"], "lock") == lock


def test_a_setup_that_a_kill_cut_short_still_owns_its_files(own_server, repo, tmp_path):
    setup = f"test -e half || touch half; test -e {tmp_path}/go || sleep 7301"
    task = own_server.start_task(own_server.add_project(repo, setup=setup), "touch a")
    wait_for(lambda: own_server.running("7301"))
    (tmp_path / "go").touch()

    own_server.restart()

    assert repo.files(own_server.wait_done(task)["branch"]) == {"README.md", "a"}


@pytest.mark.parametrize("name", [".env", ".env.bak"], ids=["in place", "moved"])
def test_a_copy_enters_no_git_object(server, repo, name):
    repo.write({".env": "KEY=TOPSECRET\n"})
    project = server.add_project(repo, copy=[".env"], setup="cat .env > .env.local")
    task, worktree = idle_task(server, project)
    (worktree.path / ".env").rename(worktree.path / name)

    take(server, task)
    server.get(f"/tasks/{task['id']}/diff")
    server.get(f"/projects/{project}/changes", worktree=task["id"])

    assert "TOPSECRET" not in every_object(repo)


def test_a_backup_of_a_copy_enters_no_git_object_but_what_is_vendored_is_work(server, repo):
    repo.commit({".gitignore": ".env\nnode_modules\n"})
    repo.write({".env": "KEY=TOPSECRET\n", "node_modules/a.json": "1", "node_modules/b.js": "2"})
    script = (
        "cp .env .env.bak; git add -A; cp .env before; echo A=1 >> .env; cp .env after; "
        "echo KEY= > .env.example; cp node_modules/a.json node_modules/b.js .; "
        "mv node_modules/b.js c.js"
    )
    task = server.finish_task(server.add_project(repo, copy=[".env", "node_modules"]), script)

    take(server, task)

    work = {".env.example", "a.json", "b.js", "c.js"}
    assert repo.files(task["branch"]) == {"README.md", ".gitignore", *work}
    assert "TOPSECRET" not in every_object(repo)


def test_a_backup_of_a_copy_that_the_agent_commits_is_held(server, repo):
    repo.write({".env": "KEY=1\n"})
    script = "cp .env before; save a; rm before; save b"
    task = work_on(server, server.add_project(repo, copy=[".env"]), script)
    assert "before was copied from the user's checkout" in " ".join(task["held"])


def test_a_rewind_leaves_a_copy_that_the_agent_had_committed(server, repo):
    repo.write({".env": "KEY=1\n"})
    task, worktree = idle_task(server, server.add_project(repo, copy=[".env"]))
    early = take(server, task)
    worktree.commit({".env": "KEY=1\n"})
    worktree.write({".env": "KEY=TOPSECRET\n"})

    server.post(f"/tasks/{task['id']}/rewind", snapshot=early["id"])

    assert worktree.read(".env") == "KEY=TOPSECRET\n"
    assert "TOPSECRET" not in every_object(repo)


@pytest.mark.parametrize(
    ("script", "files"),
    [
        ("mv docs manual; ln -s manual docs", {"docs", "manual/x", "note"}),
        ("rm -r docs; touch docs", {"docs", "note"}),
        ("rm note; mkdir note; touch note/y", {"docs/x", "note/y"}),
        ("rm note; mkdir note", {"docs/x"}),
        ("rm note; ln -s docs note", {"docs/x", "note"}),
        ("rm -r docs; ln -s docs docs", {"docs", "note"}),
    ],
    ids=[
        "folder to link",
        "folder to file",
        "file to folder",
        "file to empty folder",
        "file to link",
        "folder to a loop",
    ],
)
def test_one_kind_of_file_takes_the_place_of_another(server, repo, project, script, files):
    repo.commit({"docs/x": "x", "note": "n"})
    task = server.wait_status(server.start_task(project, f"{script}; exit 1"), "failed")

    assert repo.files(take(server, task)["commit"]) == {"README.md", *files}
    server.post(f"/tasks/{task['id']}/done")
    assert repo.files(server.wait_done(task)["end_commit"]) == {"README.md", *files}


def test_a_pipe_in_a_files_place_is_named(server, project):
    script = "rm README.md; mkfifo README.md; exit 1"
    task = server.wait_status(server.start_task(project, script), "failed")
    assert take(server, task)["omitted"] == {"README.md": "not an ordinary file"}
    assert Path(task["worktree"], "README.md").is_fifo()
