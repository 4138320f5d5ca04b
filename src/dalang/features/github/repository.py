"""Which repository on GitHub a project is."""

import re
from typing import NamedTuple

from dalang.core.errors import Conflict
from dalang.features.projects.models import Project

_OWNER_AND_NAME = re.compile(r"[:/](\w[\w.-]*)/(?!\.\.?/*$)([\w.-]+?)(?:\.git)?/*$", re.ASCII)


class Repository(NamedTuple):
    owner: str
    name: str


async def repository_of(project: Project) -> Repository:
    """From the end of origin's address. Its host may be an alias in the user's SSH config."""
    address = (await project.git.attempt("config", "--get", "remote.origin.url")).text
    if found := _OWNER_AND_NAME.search(address.strip()):
        return Repository(*found.groups())
    # The address may hold a password, so it is not repeated.
    raise Conflict(f"The address of origin in {project.path} does not end in OWNER/REPOSITORY.")
