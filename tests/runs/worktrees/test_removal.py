"""Nothing goes without a copy."""

import shutil
from pathlib import Path

import pytest

from tests.support.repos import Repo
from tests.support.waiting import wait_for

INIT = "git -c protocol.file.allow=always submodule --quiet update --init"
COMMIT = "git -c user.name=a -c user.email=a@b.c commit --quiet"


@pytest.fixture
def with_submodule(repo, tmp_path):
    repo.git("submodule", "--quiet", "add", Repo.create(tmp_path / "library").path, "library")
    repo.git("commit", "--quiet", "-m", "Add a submodule")


def delete(server, task):
    server.call("DELETE", f"/tasks/{task['id']}", params={"confirm": True})
    return wait_for(lambda: server.events(task, "worktree.removed", "worktree.kept"))[-1]


def test_a_clean_submodule_goes_with_its_worktree(server, repo, project, with_submodule):
    task = server.finish_task(project, f"{INIT} && test -f library/README.md")

    assert delete(server, task)["type"] == "worktree.removed"

    assert not Path(task["worktree"]).exists()
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert (repo.path / "library/README.md").exists()
    assert server.get("/storage/kept", task=task["id"]) == []
    wait_for(lambda: not any(server.home.trash.iterdir()))


@pytest.mark.parametrize(
    ("script", "file"),
    [
        (f"{INIT}; echo edit > library/README.md", "library/README.md"),
        (f"{INIT}; echo edit > library/new", "library/new"),
        (f"{INIT}; cd library; echo edit > README.md; {COMMIT} -am x", "library/README.md"),
        (f"{INIT}; cd library; echo '*' > .gitignore; echo edit > new", "library/new"),
        ("git init --quiet nested; echo edit > nested/file", "nested/file"),
        (f"git init -q n; cd n; echo edit > f; git add f; {COMMIT} -m x; cd ..; git add -A", "n/f"),
    ],
    ids=["edit", "new file", "unpushed commit", "ignored file", "nested repository", "staged one"],
)
def test_a_repository_with_work_in_it_is_kept_whole(server, project, with_submodule, script, file):
    task = server.wait_status(server.start_task(project, f"{script}; exit 1"), "failed")
    folder = file.partition("/")[0]
    history = Repo(Path(task["worktree"], folder)).git("log", "--all", "--oneline")

    assert delete(server, task)["type"] == "worktree.removed"

    (kept,) = server.get("/storage/kept", task=task["id"])
    assert kept["paths"] == [f"{folder}/"]
    assert Path(kept["folder"], file).read_text() == "edit\n"
    repository = Repo(Path(kept["folder"], folder))
    assert repository.git("log", "--all", "--oneline") == history
    assert repository.git("rev-parse", "--show-toplevel") == str(repository.path)


def test_a_submodules_commits_outlive_a_folder_deleted_by_hand(server, project, with_submodule):
    script = f"{INIT}; cd library; {COMMIT} --allow-empty -m Precious; exit 1"
    task = server.wait_status(server.start_task(project, script), "failed")
    shutil.rmtree(task["worktree"])

    delete(server, task)

    # If a snapshot came first, the files that were deleted have an entry too.
    entries = server.get("/storage/kept", task=task["id"])
    (kept,) = (entry for entry in entries if entry["paths"][0].endswith("/"))
    assert "Precious" in Repo(Path(kept["folder"], kept["paths"][0])).git("log")


def test_a_failing_teardown_is_reported_and_setups_daemon_ends(server, repo):
    setup, teardown = "setsid sleep 7201 &", "echo cannot; false"
    task = server.finish_task(server.add_project(repo, setup=setup, teardown=teardown), "true")
    assert server.running("7201")

    assert delete(server, task)["type"] == "worktree.removed"

    assert not server.running("7201")
    notes = [note for note in server.get("/notifications") if note["task_id"] == task["id"]]
    assert any("cannot" in note["body"] for note in notes)


def test_a_deleted_task_comes_back_with_its_uncommitted_work(server, repo, project):
    script = "test -e new && exit; echo edited > README.md; echo new > new; sleep 600"
    task = server.start_task(project, script)
    wait_for(Path(task["worktree"], "new").exists)
    assert server.refusal("DELETE", f"/tasks/{task['id']}")["code"] == "confirmation_needed"
    assert delete(server, task)["type"] == "worktree.removed"
    assert "task restore" in server.refusal("GET", f"/tasks/{task['id']}")["message"]
    repo.git("branch", "--delete", "--force", task["branch"])
    repo.git("gc", "--quiet", "--prune=now")

    server.post(f"/tasks/{task['id']}/restore")
    server.post(f"/tasks/{task['id']}/start")

    end = server.wait_done(task)["end_commit"]
    assert (repo.show(end, "README.md"), repo.show(end, "new")) == ("edited", "new")


def test_work_that_is_only_in_a_snapshot_is_reviewed_and_lands(server, repo, project):
    script = "git update-index --skip-worktree README.md; echo hidden > README.md; touch w; exit 1"
    task = server.wait_status(server.start_task(project, script), "failed")
    delete(server, task)
    server.post(f"/tasks/{task['id']}/restore")
    files = server.get(f"/tasks/{task['id']}/diff")["files"]
    assert [file["path"] for file in files] == ["README.md", "w"]

    server.post(f"/tasks/{task['id']}/done")

    assert server.land(task)["state"] == "landed"
    assert (repo.files(), repo.read("README.md")) == ({"README.md", "w"}, "hidden\n")
