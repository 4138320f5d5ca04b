"""Which project a command is about, and the consent that its repository needs."""

import os
from contextlib import suppress

from dalang.cli.client import Client, NoServer, route
from dalang.cli.options import confirm
from dalang.cli.output import Json, say
from dalang.core.errors import DalangError, InvalidInput


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def chosen_project(client: Client, typed: str | None) -> str:
    """The project that was named by id, name or path, or else the current folder's."""
    if typed is not None and typed not in (".", "..") and "/" not in typed:
        try:
            return str(client.get(route("projects", typed))["id"])
        except DalangError as error:
            if error.code != "project_not_found" or not os.path.isdir(typed):
                raise
    try:
        repository = client.get("/repository", path=absolute(typed or "."))
    except DalangError as error:
        if typed or error.code != "not_a_repository":
            raise
        raise InvalidInput(f"{error.message} Or name a project with --project.") from None
    if repository["project_id"] is None:
        raise InvalidInput(
            f"{repository['path']} is not a project yet. Add it with `dalang project add "
            f"{typed or '.'}`, or name another with --project."
        )
    return str(repository["project_id"])


def listed_project(client: Client, typed: str | None, everywhere: bool) -> str | None:
    """What a `list` covers. None is every project, as it is outside of any."""
    if typed is not None:
        return chosen_project(client, typed)
    if not everywhere and _in_a_repository():
        try:
            return chosen_project(client, None)
        except NoServer:
            raise
        except DalangError:
            pass
    return None


def _in_a_repository() -> bool:
    """A quick look, which spares the server a git call."""
    folder = previous = ""
    with suppress(FileNotFoundError):
        folder = os.getcwd()
    while folder != previous:
        if os.path.exists(os.path.join(folder, ".git")):
            return True
        folder, previous = os.path.dirname(folder), folder
    return False


def show_unaccepted(project: Json) -> None:
    say(".dalang/project.toml has commands that Dalang would run on this machine:", stderr=True)
    for key, value in project["unaccepted"].items():
        command = ", ".join(value) if isinstance(value, list) else value
        say((f"  {key}: ", "bold"), command.replace("\n", "\n    "), stderr=True)


def accept_commands(client: Client, project: Json, *, yes: bool) -> Json:
    if not project["unaccepted"]:
        return project
    show_unaccepted(project)
    confirm("Accept these commands?", yes=yes)
    path = route("projects", project["id"], "accept")
    return dict(client.post(path, commands=project["unaccepted"]))
