"""A checked-out branch and its files move together, or not at all."""

import os
import signal
import sys

import pytest

from dalang.system.git_move import end_earlier_move, move_checkout

MAIN = "refs/heads/main"


@pytest.fixture
def commits(repo):
    """The move changes, adds and deletes, and turns a file and a folder into each other."""
    before = repo.commit({"a": "old\n", "gone": "x\n", "dir/f": "x\n", "file": "x\n", "z": "old\n"})
    repo.git("rm", "-qr", "gone", "dir", "file")
    after = repo.commit({"a": "new\n", "dir": "y\n", "file/f": "y\n", "new/f": "y\n", "z": "new\n"})
    repo.git("reset", "-q", "--hard", before)
    repo.write({"README.md": "staged\n", "notes": "untracked\n"})
    repo.git("add", "README.md")
    return before, after


def state(repo):
    paths = (p for p in repo.path.rglob("*") if ".git" not in p.parts)
    files = {str(p.relative_to(repo.path)): p.is_file() and p.read_text() for p in paths}
    left = [name for name in os.listdir(repo.path / ".git") if "lock" in name or "dalang" in name]
    return files, repo.git("status", "--short"), repo.tip(), left


def while_writing_z(repo, command):
    """git writes in the order of the names, so the other files are done by then."""
    repo.write({".git/info/attributes": "z filter=trap\n"})
    repo.git("config", "filter.trap.smudge", f"rm .git/info/attributes; {command}")
    repo.git("config", "filter.trap.clean", "cat")
    repo.git("config", "filter.trap.required", "true")


async def test_it_moves_and_leaves_the_users_changes(repo, commits):
    assert await move_checkout(repo.path, MAIN, *commits) is None

    assert state(repo)[1:] == ("M  README.md\n?? notes", commits[1], [])
    assert repo.read("file/f") == "y\n"


async def test_a_write_that_fails_half_way_is_undone(repo, commits):
    before = state(repo)
    while_writing_z(repo, "false")

    assert "smudge" in await move_checkout(repo.path, MAIN, *commits)
    assert state(repo) == before


async def test_a_branch_that_was_just_switched_to_is_not_moved(repo, commits):
    repo.git("switch", "-qc", "mine")
    before = state(repo)

    assert "changed its branch" in await move_checkout(repo.path, MAIN, *commits)
    assert state(repo) == before


async def test_nor_one_that_is_switched_to_while_the_files_are_written(repo, commits):
    repo.git("branch", "mine")
    before = state(repo)
    while_writing_z(repo, "git symbolic-ref HEAD refs/heads/mine; cat")

    assert await move_checkout(repo.path, MAIN, *commits) is None
    assert (state(repo), repo.tip("main")) == (before, commits[1])


async def test_a_move_that_was_killed_is_undone_but_for_later_edits(repo, commits):
    files, _, tip, _ = state(repo)
    while_writing_z(repo, f"{sys.executable} -c 'import os; os.killpg(0, {signal.SIGKILL:d})'")
    await move_checkout(repo.path, MAIN, *commits)
    assert repo.read("new/f") == "y\n"
    repo.write({"a": "edited since\n"})

    await end_earlier_move(repo.path)

    assert state(repo) == (files | {"a": "edited since\n"}, "M  README.md\n M a\n?? notes", tip, [])
