import os

import pytest

from dalang.core.errors import InvalidInput, NotFound
from dalang.system.git import Git
from dalang.system.git_files import read_at, read_in


@pytest.mark.parametrize("source", ["disk", "revision"])
async def test_only_the_repositorys_own_text_is_read(source, repo, tmp_path):
    (tmp_path / "outside").write_text("not the repository's")
    (repo.path / "file-link").symlink_to(tmp_path / "outside")
    (repo.path / "folder-link").symlink_to(tmp_path)
    os.mkfifo(repo.path / "pipe")
    repo.git("add", "file-link", "folder-link")
    texts = {"--help": "é\n", "a/bom": "\ufeffé\r\n", "wide": "é\n".encode("utf-16")}
    repo.commit({**texts, "binary": b"\x89\0", "huge": "x" * 101})

    async def read(path):
        if source == "disk":
            return read_in(repo.path, path, 100)
        return await read_at(Git(repo.path), "main", path, 100)

    assert [(await read(path)).text for path in texts] == ["é\n"] * 3
    for path, why in {"binary": "binary", "huge": "Larger", "file-link": "not followed"}.items():
        found = await read(path)
        assert found.text is None
        assert why in found.notice
    for path in ("../outside", "a/../../outside", str(tmp_path / "outside"), ".GIT/config", "a\0"):
        with pytest.raises(InvalidInput):
            await read(path)
    for path in ("folder-link/outside", "", "a", "pipe", "*", ":(top)huge", "n" * 300):
        with pytest.raises(NotFound):
            await read(path)


async def test_a_revision_is_never_an_option(repo):
    for revision in ("--output=written", "--all", "^main", "main..main", "a\0"):
        with pytest.raises(NotFound, match="no revision"):
            await read_at(Git(repo.path), revision, "README.md")
