"""A project's commands run code that an agent wrote, so they do not see Dalang's secrets."""

from pathlib import Path


def test_verify_setup_and_the_commit_hook_cannot_read_the_home(server, repo, tmp_path):
    home, seen = server.home, tmp_path / "seen"
    peek = f"(echo ran; cat {home.server_file} {home.owner_token} {home.database}) >> {seen}; true"
    repo.write({".git/hooks/pre-commit": "#!/bin/sh\nsh peek\n"})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    project = server.add_project(repo, setup="! test -e peek || sh peek", verify="sh peek")

    task = server.finish_task(project, f"echo '{peek}' > peek")

    assert server.land(task)["state"] == "landed"
    assert seen.read_bytes() == b"ran\n" * 3


def test_setup_can_still_link_files_from_a_cache(server, repo, tmp_path):
    (cached := tmp_path / "cached").touch()

    task = server.finish_task(server.add_project(repo, setup=f"ln {cached} linked"), "true")

    assert Path(task["worktree"], "linked").samefile(cached)
