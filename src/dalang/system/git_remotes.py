"""Where a remote's address leads, after git's rewriting and the aliases of the SSH config."""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dalang.core.errors import DalangError
from dalang.system import process
from dalang.system.git import Git

_HOST = r"(?:[^/?#\\]*@)?(?P<host>\w[\w.-]*|\[[\da-f:]+\])"
_URL = re.compile(rf"(?P<scheme>[a-z+]+)://{_HOST}(?::\d*)?/(?P<path>.*)", re.ASCII | re.I)
# Git takes it for SSH if there is a colon before any slash, and the host ends at the first one.
_SCP = re.compile(r"(?:[^/:]*@)?(?P<host>\w[\w.-]*):(?![:/]/|:)(?P<path>.*)", re.ASCII)
_SSH_SECONDS = 10


class Place(NamedTuple):
    #: In lower case. A folder is at `localhost`.
    host: str
    #: With no slash at either end.
    path: str


async def places_of(git: Git, remote: str) -> list[Place]:
    """As it is written, and then as it is reached: the first may stand for a mirror."""
    written = await git.attempt("config", "--get", f"remote.{remote}.url")
    rewritten = await git.attempt("remote", "get-url", remote)
    places = []
    for address in dict.fromkeys(each.text.strip() for each in (written, rewritten) if each.ok):
        if found := _URL.fullmatch(address) or _SCP.fullmatch(address):
            place = Place(found["host"].strip("[]").lower(), found["path"].strip("/"))
            places.append(place)
            if "ssh" in found.groupdict().get("scheme", "ssh"):
                places.append(place._replace(host=await _unaliased(git, found["host"])))
        elif address.startswith("file://") or ":" not in address.partition("/")[0]:
            places.append(Place("localhost", address.strip("/")))
    return places


async def _unaliased(git: Git, host: str) -> str:
    """`ssh -G` prints the configuration for a host, and connects to nothing."""
    configured = (await git.attempt("config", "--get", "core.sshCommand")).text
    with suppress(DalangError, ValueError):  # there is no ssh, or the command's quotes are odd
        ssh = [*map(os.path.expanduser, shlex.split(os.getenv("GIT_SSH_COMMAND") or configured))]
        if not ssh or Path(ssh[0]).name != "ssh":
            ssh = ["ssh"]
        said = await process.run([*ssh, "-G", host], timeout=_SSH_SECONDS)
        if found := re.search(r"^hostname (\S+)$", said.text, re.MULTILINE):
            return found[1].lower()
    return host.lower()
