"""Editing a worktree's files through the API."""

from pathlib import Path

AGENT = r"""
printf '\357\273\277one\r\ntwo\r\n' > windows.sh; chmod +x windows.sh
printf 'one\r\ntwo\n' > mixed.txt; printf 'caf\351' > latin.txt
echo .env > .gitignore; echo secret > .env
"""


def test_an_edit_changes_only_what_was_typed_and_never_undoes_a_newer_one(server, project, repo):
    task = server.finish_task(project, AGENT)
    url, folder = f"/tasks/{task['id']}/file", Path(task["worktree"])
    (folder / "checkout").symlink_to(repo.path)
    opened = {name: server.get(url, path=name) for name in ("windows.sh", "mixed.txt")}

    for file in opened.values():
        server.call("PUT", url, json=file | {"text": file["text"].replace("two", "2")})

    assert (folder / "windows.sh").read_bytes() == b"\xef\xbb\xbfone\r\n2\r\n"
    assert (folder / "windows.sh").stat().st_mode & 0o100
    assert (folder / "mixed.txt").read_bytes() == b"one\r\n2\n"
    assert server.refusal("PUT", url, **opened["mixed.txt"])["code"] == "file_changed"
    for path, status in {
        "latin.txt": 409,
        ".env": 404,
        "checkout/README.md": 404,
        ".git": 422,
    }.items():
        assert server.refusal("PUT", url, path=path, text="x", version="")["status"] == status
