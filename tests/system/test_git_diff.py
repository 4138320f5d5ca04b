from dalang.system import git_diff
from dalang.system.git import Git


async def test_a_diff_past_its_size_keeps_only_whole_patches(repo, monkeypatch):
    monkeypatch.setattr(git_diff, "LARGEST_PATCHES", 150_000)
    before = repo.tip()
    after = repo.commit(dict.fromkeys("abcd", "x" * 100_000 + "\n"))

    files = (await git_diff.diff(Git(repo.path), before, after)).files

    assert files[0].patch.endswith("x" * 100_000 + "\n")
    assert (files[-1].patch, files[-1].additions) == (None, 1)
    assert all(bool(file.patch) != bool(file.notice) for file in files)
