"""Where this Dalang was installed from (PEP 610), and what that place holds now.

A registry is never asked for the name `dalang`, which anyone could take.
"""

import json
import os
import re
import sys
import sysconfig
import tomllib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from dalang import __version__
from dalang.core.errors import Conflict, DalangError
from dalang.core.home import Home
from dalang.system import blocking


@dataclass(frozen=True)
class Offer:
    current: str = __version__
    source: str | None = None
    latest: str | None = None
    #: What to install, if the source has something newer.
    requirement: str | None = None
    #: Why that cannot be told, or not be installed.
    problem: str | None = None


def look() -> Offer:
    """For a git URL, this asks the remote."""
    from importlib import metadata

    try:
        origin = json.loads(metadata.distribution("dalang").read_text("direct_url.json") or "")
        url = origin["url"]
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return Offer(problem="Dalang was not installed from a git URL, a wheel or a folder.")
    offer = Offer(source=re.sub(r"//[^/@]*@", "//", url))
    try:
        if origin.get("dir_info", {}).get("editable"):
            raise Conflict("Dalang runs from a checkout. Run `git pull` there, and restart it.")
        if origin.get("vcs_info", {}).get("vcs") == "git":
            offer = _in_git(offer, origin)
        elif not url.startswith("file:"):
            raise Conflict("That address names one version. Install a newer one by hand.")
        else:
            path = Path(unquote(urlsplit(url).path))
            offer = _in_folder(offer, path) if "dir_info" in origin else _beside(offer, path)
        if offer.requirement and sys.prefix == sys.base_prefix:
            raise Conflict("Dalang shares its Python with other programs. Update it by hand.")
        if offer.requirement and not os.access(sys.prefix, os.W_OK):
            raise Conflict(f"This user cannot write in {sys.prefix}. Update it as its owner.")
    except DalangError as error:
        return replace(offer, problem=error.message)
    return offer


def _in_git(offer: Offer, origin: dict[str, Any]) -> Offer:
    url, commit = origin["url"], origin["vcs_info"]["commit_id"]
    wanted = origin["vcs_info"].get("requested_revision")
    offer = replace(offer, current=f"{__version__} ({commit[:8]})")
    if wanted and commit.startswith(wanted):
        raise Conflict("Dalang was installed from one commit. Install a branch to follow it.")
    # An annotated tag is an object of its own; `^{}` is its commit.
    names = [f"refs/tags/{wanted}^{{}}", f"refs/tags/{wanted}", f"refs/heads/{wanted}", wanted]
    names = names if wanted else ["HEAD"]
    quiet = {"GIT_TERMINAL_PROMPT": "0", "GIT_SSH_COMMAND": "ssh -o BatchMode=yes"}
    listed = blocking.run(
        ["git", "ls-remote", "--", url, *names], timeout=20, cwd=Path("/"), env=quiet | os.environ
    )
    refs = {name: tip for tip, name in re.findall(r"^(\w+)\t(.*)$", listed.stdout, re.MULTILINE)}
    if (tip := next((refs[name] for name in names if name in refs), None)) is None:
        said = listed.stderr.strip().replace(url, str(offer.source))[-300:]
        raise Conflict(f"Cannot read {offer.source}: {said or f'it has no {wanted} any more.'}")
    if tip == commit:
        return replace(offer, latest=offer.current)
    place = f"git+{url}@{wanted}" if wanted else f"git+{url}"
    place += f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
    return replace(offer, latest=f"commit {tip[:8]}", requirement=f"dalang @ {place}")


def _beside(offer: Offer, wheel: Path) -> Offer:
    """Only wheels of this user or of root: the folder may be /tmp."""
    found = {}
    for file in wheel.parent.glob("dalang-*.whl"):
        with suppress(OSError):
            if {file.lstat().st_uid, file.stat().st_uid} <= {0, os.getuid()}:
                found[file.name.split("-")[1]] = file
    return _newest(replace(offer, source=str(wheel.with_name("dalang-*.whl"))), found)


def _in_folder(offer: Offer, folder: Path) -> Offer:
    try:
        project = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        is_ours = project["name"] == "dalang" and folder.stat().st_uid in (0, os.getuid())
        found = {str(project["version"]): folder} if is_ours else {}
    except (OSError, ValueError, KeyError):
        found = {}
    if not found:
        raise Conflict(f"{folder} no longer holds your copy of Dalang. Install it anew.")
    return _newest(replace(offer, source=str(folder)), found)


def _newest(offer: Offer, found: dict[str, Path]) -> Offer:
    from packaging.version import InvalidVersion, Version

    newest, place = Version(__version__), None
    for text, path in found.items():
        with suppress(InvalidVersion):
            if Version(text) > newest:
                newest, place = Version(text), f"dalang @ {path.as_uri()}"
    return replace(offer, latest=str(newest), requirement=place)


def updater_command(home: Home, requirement: str) -> list[str]:
    order = {
        "requirement": requirement,
        "version": __version__,
        "prefix": sys.prefix,
        "packages": sysconfig.get_path("purelib"),
        "server_lock": str(home.server_lock),
        "outcome": str(home.update_outcome),
    }
    script = Path(__file__).with_name("standalone") / "updater.py"
    return [sys.executable, "-I", "-S", str(script), json.dumps(order)]
