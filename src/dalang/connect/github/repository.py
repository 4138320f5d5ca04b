"""Which repository on GitHub a project is."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from dalang.base.projects.api import Project
from dalang.connect.github.login import api_url
from dalang.connect.github.schemas import LOOPBACK
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.system import git_remotes

_OWNER_AND_NAME = re.compile(r"(\w[\w.-]*)/(?!\.\.?$)([\w.-]+?)(?:\.git)?", re.ASCII)
_GITHUB = ("github.com", "www.github.com", "ssh.github.com")


class Repository(NamedTuple):
    owner: str
    name: str


async def repository_of(app: App, project: Project) -> Repository:
    """Origin must be at the login's GitHub: elsewhere, the same name is a stranger's repository."""
    hosts = hosts_of(api_url(app))
    places = await git_remotes.places_of(project.git, "origin")
    for place in (each for each in places if each.host in hosts):
        # A folder of this machine has a longer path than a repository at a host.
        path = "/".join(place.path.split("/")[-2:]) if place.host in LOOPBACK else place.path
        if found := _OWNER_AND_NAME.fullmatch(path):
            return Repository(*found.groups())
    # The address may hold a password, so no more than its host is repeated.
    if places and not any(each.host in hosts for each in places):
        raise Conflict(
            f"The origin of {project.path} is at {places[-1].host[:100]}, and the GitHub login is "
            f"for {hosts[0]}. For GitHub Enterprise, run `dalang github login --api-url URL`.",
            code="not_on_github",
        )
    raise Conflict(f"The address of origin in {project.path} does not end in OWNER/REPOSITORY.")


def hosts_of(api: str) -> tuple[str, ...]:
    """Where the repositories are that the API at this address knows."""
    host = urlsplit(api).hostname or ""
    if host == "api.github.com":
        return _GITHUB
    if host in LOOPBACK:  # a proxy for GitHub, or a server whose repositories are here too
        return (*_GITHUB, *LOOPBACK)
    return host.removeprefix("api."), host  # as at api.NAME.ghe.com
