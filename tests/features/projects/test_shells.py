"""Which shell a project's variables come from, and that their values stay secret."""

import json

from tests.support.repos import Repo


def names(server, project):
    return set(server.get(f"/projects/{project}/environment")["names"])


def test_a_shell_in_the_project_replaces_the_one_before(server, repo, project):
    server.give_shell(project, repo.path, {"OLD": "1"})
    (repo.path / "deep").mkdir()
    assert server.give_shell(project, repo.path / "deep", {"NEW": "1"})["lost"] == ["OLD"]
    assert names(server, project) == {"NEW", "PATH", "HOME"}


def test_a_shell_in_another_repository_is_not_taken(server, project, tmp_path):
    other = Repo.create(tmp_path / "other")
    assert not server.give_shell(project, other.path, {"THEIRS": "1"})["is_taken"]


def test_a_shell_in_a_tasks_worktree_is_not_taken(server, project):
    task = server.finish_task(project, "touch a")
    assert not server.give_shell(project, task["worktree"], {"THEIRS": "1"})["is_taken"]


def test_a_shell_in_no_repository_serves_until_one_from_inside(server, repo, project):
    taken = [
        server.give_shell(project, folder, {"A": str(number)})["is_taken"]
        for number, folder in enumerate(["/", "/", repo.path, "/"])
    ]
    assert taken == [True, True, True, False]


def test_values_are_in_no_reply_event_log_or_database(server, repo, project):
    reply = server.give_shell(project, repo.path, server.env | {"SHOP_KEY": "periwinkle-7"})
    task = server.finish_task(project, 'test "${#SHOP_KEY}" = 12 && touch a')

    replies = [reply, server.get(f"/projects/{project}/environment"), server.events(task)]
    files = [*server.home.root.glob("dalang.db*"), *server.home.logs.rglob("*.*")]
    assert "SHOP_KEY" in reply["names"]
    assert "periwinkle" not in json.dumps(replies)
    assert not [file for file in files if b"periwinkle" in file.read_bytes()]


def test_variables_that_are_too_large_are_refused_without_an_echo(server, repo, project):
    path, variables = f"/projects/{project}/environment", {"BIG": "x" * 600_000}
    refusal = server.refusal("PUT", path, folder=str(repo.path), variables=variables)
    assert ("512 KiB" in refusal["message"], "xxx" in refusal["message"]) == (True, False)


def test_a_removed_project_does_not_keep_them(server, repo, project):
    server.give_shell(project, repo.path, {"SHOP_KEY": "1"})
    server.call("DELETE", f"/projects/{project}")
    assert "SHOP_KEY" not in names(server, server.add_project(repo))
