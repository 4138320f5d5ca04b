"""What becomes of this shell's variables: they go to its project, and not to a new server."""

import os
import shutil
from pathlib import Path

from dalang.agents.logins import logins_among
from dalang.cli import output
from dalang.cli.client import Client, Json, is_local, route
from dalang.cli.projects import absolute, current_checkout
from dalang.core.errors import DalangError
from dalang.system.variables import BORROWED, OF_THE_MACHINE, OF_THE_SERVER, matching

_SERVER_PROGRAMS = ("git", "tmux", "bwrap", "gh", "ssh", "claude", "codex")
# A token that may not set it, a server from before it could be set, or a folder of no project.
_NOT_WANTED = ("forbidden", "not_found", "project_not_found", "not_a_repository")


def is_users_own() -> bool:
    """Not that of an agent or a project's command, nor one on another machine."""
    return is_local() and not os.environ.get("DALANG_WORKSPACE")


def send_shell(client: Client, project_id: str, *, insist: bool = False) -> Json:
    # JSON cannot carry a value that is not UTF-8, and a damaged one would be worse than none.
    variables = {name: value for name, value in os.environ.items() if _is_text(name + value)}
    body = {"variables": variables, "folder": absolute("."), "insist": insist}
    return dict(client.request("PUT", route("projects", project_id, "environment"), body=body))


def offer_shell(client: Client, project_id: str | None = None) -> None:
    """To that project, or the current folder's. The server decides whether it is the right one."""
    if not is_users_own():
        return
    try:
        project_id = project_id or client.get("/repository", path=absolute("."))["project_id"]
        lost = send_shell(client, project_id)["lost"] if project_id else []
    except FileNotFoundError:  # the current folder is gone
        return
    except DalangError as error:
        if error.code not in _NOT_WANTED:
            output.warn(f"The project keeps the environment that it had. {error.message}")
        return
    if lost:
        names = ", ".join(lost[:8]) + (f" and {len(lost) - 8} more" if len(lost) > 8 else "")
        output.warn(
            f"The environment of {project_id} is now this shell's, which lacks {names}. If its "
            "work needs them, run `dalang project env --refresh` in a shell that has them."
        )


def for_a_server() -> dict[str, str]:
    """One server works for all projects, so it gets nothing that only this one's shell has."""
    kept = matching(os.environ, [*OF_THE_MACHINE, *OF_THE_SERVER]) | logins_among(os.environ)
    places = [current_checkout(), *map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX"))]
    own = [Path(place).resolve() for place in places if place]
    own = [place for place in own if not Path.home().resolve().is_relative_to(place)]

    def is_general(folder: str) -> bool:
        return os.path.isabs(folder) and not any(map(Path(folder).resolve().is_relative_to, own))

    for name in kept.keys() & {"PATH", "PYTHONPATH", "LD_LIBRARY_PATH"}:
        kept[name] = os.pathsep.join(filter(is_general, kept[name].split(os.pathsep)))
    search = kept.get("PATH") or os.defpath
    for program in _SERVER_PROGRAMS:
        if not shutil.which(program, path=search) and (found := shutil.which(program)):
            search += os.pathsep + os.path.dirname(found)
    return kept | {"PATH": search, BORROWED: "1"}


def _is_text(text: str) -> bool:
    return not any("\ud800" <= character <= "\udfff" for character in text)
