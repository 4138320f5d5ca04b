"""Only an origin at the login's GitHub is taken for a repository there."""

from types import SimpleNamespace

import pytest

from dalang.connect.github import repository
from dalang.core.errors import Conflict
from dalang.system.git import Git

GITHUB, ENTERPRISE = "https://api.github.com", "https://git.example.com/api/v3"
SSH_CONFIG = "Host work\n HostName github.com\nHost github-work\n HostName gitlab.com\n"


@pytest.fixture
def repository_at(repo, tmp_path, monkeypatch):
    (tmp_path / "ssh_config").write_text(SSH_CONFIG)
    monkeypatch.delenv("GIT_SSH_COMMAND", raising=False)
    repo.git("config", "core.sshCommand", f"ssh -F {tmp_path}/ssh_config")
    repo.git("config", "url.https://github.com/.insteadOf", "gh:")
    project = SimpleNamespace(git=Git(repo.path), path=repo.path)

    async def find(api, origin):
        monkeypatch.setattr(repository, "api_url", lambda app: api)
        repo.git("config", "remote.origin.url", origin)
        return await repository.repository_of(None, project)

    return find


async def test_addresses_at_github(repository_at):
    for api, origin in [
        (GITHUB, "git@github.com:acme/shop.git"),
        (GITHUB, "https://me:secret@GitHub.com/acme/shop/"),
        (GITHUB, "ssh://git@ssh.github.com:443/acme/shop.git"),
        (GITHUB, "work:acme/shop"),
        (GITHUB, "ssh://git@work/acme/shop.git"),
        (GITHUB, "gh:acme/shop"),
        (ENTERPRISE, "git@git.example.com:acme/shop.git"),
        ("https://api.acme.ghe.com", "acme@acme.ghe.com:acme/shop.git"),
    ]:
        assert await repository_at(api, origin) == ("acme", "shop"), origin


async def test_addresses_elsewhere(repository_at):
    for api, origin in [
        (GITHUB, "git@gitlab.com:acme/shop.git"),
        (GITHUB, "git@github-work:acme/shop.git"),
        (GITHUB, "https://work/acme/shop.git"),
        (GITHUB, "https://github.com.example.com/acme/shop"),
        (GITHUB, "https://notgithub.com/acme/shop"),
        (GITHUB, "https://gist.github.com/acme/shop"),
        (GITHUB, "https://github.com:secret@example.com/acme/shop"),
        (GITHUB, "https://example.com/github.com/acme/shop"),
        (GITHUB, "https://example.com#@github.com/acme/shop"),
        (GITHUB, "example.com:git@github.com:acme/shop"),
        (GITHUB, "https://github.com/group/acme/shop"),
        (GITHUB, "/srv/github.com/acme/shop.git"),
        (GITHUB, "git@git.example.com:acme/shop.git"),
        (ENTERPRISE, "git@github.com:acme/shop.git"),
        ("http://127.0.0.1:9", "git@gitlab.com:acme/shop.git"),
    ]:
        with pytest.raises(Conflict, match="origin") as refusal:
            await repository_at(api, origin)
        assert "secret" not in refusal.value.message
