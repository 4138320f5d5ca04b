import os
from pathlib import Path

import httpx2
import pytest

from tests.support.repos import Repo
from tests.support.waiting import wait_for

LINES = "".join(f"{number}\n" for number in range(1, 21))
WORK = r"""
sed -i.old 's/^2$/two/' long.txt && rm long.txt.old
echo task > README.md; rm -r old; echo file > old; chmod +x run.sh; git commit -qam Some
mkdir -p new/deep; echo task > new/deep/a.txt; ln -s ../long.txt new/link; echo task > mine.txt
echo task > local.cfg; git add -f local.cfg
"""


def all_of(repo):
    """Every file and folder with its mode, the index's own bytes, and where HEAD is."""
    found = {"index": (repo.path / ".git/index").read_bytes(), "head": repo.tip()}
    for path in repo.path.rglob("*"):
        if ".git" not in (name := path.relative_to(repo.path)).parts:
            content = os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes()
            found[str(name)] = path.lstat().st_mode, content
    return found


def untidy_task(server, repo):
    repo.commit({"long.txt": LINES, "old/a.txt": "a", "run.sh": "", ".gitignore": "*.cfg\n"})
    task = server.finish_task(server.add_project(repo), WORK)
    repo.commit({"long.txt": LINES.replace("10\n", "ten\n")})
    repo.write({"long.txt": repo.read("long.txt").replace("19\n", "staged\n")})
    repo.git("add", "long.txt")
    repo.write({"README.md": "dirty\n", "mine.txt": "untracked\n", "local.cfg": "ignored\n"})
    (repo.path / "local.cfg").chmod(0o600)
    return task, f"/tasks/{task['id']}/try", f"/projects/{task['project_id']}/try"


def test_an_undo_puts_back_everything_and_keeps_the_edits_since(server, repo):
    _, start, tried = untidy_task(server, repo)
    before = all_of(repo)
    for _ in range(2):  # a second try replaces the first
        assert server.post(start)["replaced"] == ["README.md", "local.cfg", "mine.txt"]
    assert {"two", "ten", "staged"} <= set(repo.read("new/link").split())
    assert (repo.read("old"), repo.read("local.cfg")) == ("file\n", "task\n")
    assert os.access(repo.path / "run.sh", os.X_OK)
    assert "--undo" in server.refusal("DELETE", tried.removesuffix("/try"))["message"]
    assert server.call("DELETE", tried)["copies"] is None
    assert all_of(repo) == before

    status, long = repo.git("status", "--porcelain"), repo.read("long.txt")
    server.post(start)
    repo.git("add", "long.txt", "new")
    repo.write({"long.txt": repo.read("long.txt").replace("14\n", "since\n"), "mine.txt": "since"})
    edited = all_of(repo)
    assert server.refusal("DELETE", tried)["code"] == "confirmation_needed"
    assert all_of(repo) == edited
    copies = server.call("DELETE", tried, params={"confirm": True})["copies"]
    assert Path(copies, "mine.txt").read_text() == "since"
    assert repo.read("long.txt") == long.replace("14\n", "since\n")
    assert repo.git("status", "--porcelain") == status.replace("M  long", "MM long")


def test_what_the_user_committed_stays_and_a_landing_undoes_the_try(server, project, repo):
    task = server.finish_task(project, r"""echo a > a; echo b > "$(printf 'b\377')" """)
    server.post(f"/tasks/{task['id']}/try")
    repo.commit({"a": "a\n"})
    server.call("DELETE", f"/projects/{project}/try")
    assert (repo.git("status", "--porcelain"), repo.read("a")) == ("", "a\n")

    server.post(f"/tasks/{task['id']}/try")
    server.post(f"/tasks/{task['id']}/land")
    server.wait_landing(task, "landed")
    assert (server.get(f"/projects/{project}/try"), repo.git("status", "--porcelain")) == (None, "")
    assert server.refusal("POST", f"/tasks/{task['id']}/try")["code"] == "nothing_to_try"


def test_nothing_is_written_through_a_link(server, project, repo, tmp_path):
    task = server.finish_task(project, "echo a > a; mkdir data; echo b > data/b")
    outside = Repo.create(tmp_path / "outside")
    (repo.path / "data").symlink_to(outside.path)
    before = all_of(repo), all_of(outside)
    assert "A link is in the way" in server.refusal("POST", f"/tasks/{task['id']}/try")["message"]
    assert (all_of(repo), all_of(outside)) == before
    refused = server.refusal("POST", f"/tasks/{task['id']}/try", checkout=task["worktree"])
    assert "none of your checkouts" in refused["message"]


def test_a_try_and_its_undo_are_finished_after_a_crash(new_server, repo):
    server = new_server.start(DALANG_CRASH_AT="try.written")
    _, start, tried = untidy_task(server, repo)
    before = all_of(repo)

    def crash_in(method, path):
        with pytest.raises(httpx2.TransportError):
            server.call(method, path)
        server.process.wait()
        server.start()

    crash_in("POST", start)
    wait_for(lambda: repo.read("mine.txt") == "task\n" and os.access(repo.path / "run.sh", os.X_OK))
    task = {"id": server.get(tried)["task_id"]}
    wait_for(lambda: server.events(task, "task.try_changed")[-1]["data"]["state"] == "applied")
    server.restart(DALANG_CRASH_AT="try.written")
    crash_in("DELETE", tried)
    wait_for(lambda: server.get(tried) is None)
    assert all_of(repo) == before
