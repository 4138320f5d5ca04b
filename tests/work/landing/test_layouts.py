"""Every kind of repository that can be added works to the end, and so does one that changes."""

import pytest

from tests.support.repos import Repo
from tests.support.untidy import work


def bare(repo, place):
    repo.git("clone", "-q", "--bare", ".", place)
    return Repo(place)


def worktree_of_a_bare_clone(repo, place):
    bare(repo, place.with_suffix(".git")).git("worktree", "add", "-q", place, "main")
    return Repo(place)


def separate_git_folder(repo, place):
    repo.git("clone", "-q", f"--separate-git-dir={place}.store", ".", place)
    return Repo(place)


def submodule(repo, place):
    Repo.create(place).git("submodule", "-q", "add", repo.path, "inner")
    return Repo(place / "inner")


def shallow(repo, place):
    repo.commit({"second": "2\n"})
    repo.git("clone", "-q", "--depth=1", f"file://{repo.path}", place)
    return Repo(place)


def partial(repo, place):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", f"file://{repo.path}", place)
    return Repo(place)


def sha256(repo, place):
    repo.git("init", "-q", "-b", "main", "--object-format=sha256", place)
    Repo(place).commit({"README.md": "# Sample\n"})
    return Repo(place)


def split_index(repo, _place):
    repo.git("config", "core.splitIndex", "true")
    repo.git("update-index", "--split-index")
    return repo


def odd_name(repo, place):
    repo.git("clone", "-q", ".", place := place.with_name('it\'s [a] "répo" $x!'))
    return Repo(place)


def renamed_worktree(repo, place):
    repo.git("switch", "-qc", "side")
    repo.git("worktree", "add", "-q", first := place.with_name("first"), "main")
    return Repo(first.rename(place))


def encrypted(repo, _place):
    repo.git("crypt", "init")
    repo.commit({".gitattributes": ".env filter=git-crypt diff=git-crypt\n", ".env": "KEY=1\n"})
    return repo


def large_files(repo, _place):
    repo.git("lfs", "install", "--local")
    repo.commit({".gitattributes": "work filter=lfs diff=lfs merge=lfs -text\n"})
    return repo


LAYOUTS = [
    *(bare, worktree_of_a_bare_clone, separate_git_folder, submodule, shallow, partial, sha256),
    *(split_index, odd_name, renamed_worktree, encrypted, large_files),
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_task_lands(server, repo, tmp_path, layout):
    users = layout(repo, tmp_path.resolve() / "clone")
    users.git("branch", "idea")
    project = server.add_project(users, verify="grep -qx work work")
    script = """
        save work; echo left > README.md; git stash -q; grep -q Sample README.md; git stash pop -q
        if git branch -D idea; then exit 1; fi
    """

    landing = server.land(work(server, project, script))

    assert (landing["state"], landing["verified"]) == ("landed", True), landing["reason"]
    assert users.show("main", "README.md") == "left"
    if layout is not bare:
        assert (users.git("status", "--short"), users.read("work")) == ("", "work\n")


@pytest.mark.parametrize("method", ["merge", "rebase"])
def test_a_file_that_was_never_normalized_is_no_change(server, repo, method):
    repo.commit({"run.bat": "echo\r\n"})
    repo.commit({".gitattributes": "* text eol=lf\n"})
    task, before = work(server, server.add_project(repo, verify="true"), "save work"), repo.tip()

    server.post(f"/tasks/{task['id']}/land", method=method)

    assert server.wait_landing(task)["landing"]["state"] == "landed"
    assert repo.git("diff", "--name-only", before, "main") == "work"


def test_a_target_that_was_renamed_is_followed(server, repo, tmp_path):
    repo.git("clone", "-q", ".", tmp_path / "clone")
    clone = Repo(tmp_path / "clone")
    project = server.add_project(clone)
    task = work(server, project, "save work")
    clone.git("branch", "-m", "main", "trunk")

    assert server.land(task)["target"] == "trunk"
    assert server.land(work(server, project, "save more"))["target"] == "trunk"
    assert (clone.files(), clone.git("branch", "--list", "main")) == (
        {"README.md", "work", "more"},
        "",
    )


def test_a_checkout_that_cannot_be_found_is_waited_for(server, repo, project, tmp_path):
    task = work(server, project, "save work")
    repo.git("switch", "-qc", "side")
    repo.git("worktree", "add", "-q", tmp_path / "first", "main")
    (tmp_path / "far").mkdir()
    moved = Repo((tmp_path / "first").rename(tmp_path / "far/away"))
    assert "git worktree repair" in server.land(task)["reason"]

    moved.git("worktree", "repair")

    server.wait_landing(task, "landed")
    assert (moved.git("status", "--short"), moved.read("work")) == ("", "work\n")


@pytest.mark.parametrize("name", ["index", "config", "packed-refs"])
def test_a_passing_git_error_makes_landings_wait(server, repo, project, name):
    task, file = work(server, project, "save work"), repo.path / ".git" / name
    repo.git("pack-refs", "--all")
    Repo(task["worktree"]).write({"fix": "by hand\n"})
    whole = file.read_bytes()
    file.write_bytes(b"[corrupt\n")
    assert server.land(task)["state"] == "waiting"

    file.write_bytes(whole)

    server.wait_landing(task, "landed")
