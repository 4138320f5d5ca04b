"""Which project a command is about."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from dalang.cli.client import Client, Json, route
from dalang.core.errors import DalangError, InvalidInput, Unavailable

T = TypeVar("T")
_LONGEST_FOLDER = 1000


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
    elif typed and not os.path.isdir(typed):  # a name with a slash, or a folder that has gone
        for known in client.get("/projects"):
            if typed.casefold() == known["name"].casefold() or absolute(typed) == known["path"]:
                return str(known["id"])
    try:
        repository = client.get("/repository", path=absolute(typed or "."))
    except DalangError as error:
        if typed or error.code != "not_a_repository":
            raise
        raise InvalidInput(f"{error.message} Or name a project with --project.") from None
    if repository["project_id"] is None and repository["parts"]:
        raise InvalidInput(
            f"Only parts of {repository['path']} are projects: {', '.join(repository['parts'])}. "
            "Go to the folder of one, or name it with --project."
        )
    if repository["project_id"] is None:
        raise InvalidInput(
            f"{repository['path']} is not a project yet. Add it with `dalang project add "
            f"{typed or '.'}`, or name another with --project."
        )
    return str(repository["project_id"])


def current_folder(client: Client, project_id: str) -> str | None:
    """The sub-folder of this project that the user is in, if they are in one."""
    if (checkout := current_checkout()) is None:
        return None
    parts = Path.cwd().relative_to(checkout).parts
    folder = "/".join(parts)
    if not parts or ".git" in map(str.lower, parts) or not folder.isprintable():
        return None
    return folder if len(folder) <= _LONGEST_FOLDER and is_checkout_of(client, project_id) else None


def is_checkout_of(client: Client, project_id: str) -> bool:
    """Whether the user is in one of its checkouts."""
    with suppress(DalangError):  # it is only a hint, and a token may lack the right to ask
        return bool(client.get("/repository", path=absolute("."))["project_id"] == project_id)
    return False


def own_checkout(client: Client, project_id: str) -> str | None:
    """The user's checkout of this project that they are in, which is no task's worktree."""
    if not (checkout := current_checkout()) or checkout.is_relative_to(client.home.root):
        return None
    return str(checkout) if is_checkout_of(client, project_id) else None


def project_route(client: Client, typed: str | None, *segments: str) -> str:
    return route("projects", chosen_project(client, typed), *segments)


def list_in_project(
    client: Client, path: str, typed: str | None, everywhere: bool, **query: object
) -> list[Json]:
    """One of the API's lists, for the named or current project. Outside of any, for them all."""
    return in_project(
        client, typed, everywhere, lambda project: client.get_all(path, project=project, **query)
    )


def in_project(
    client: Client, typed: str | None, everywhere: bool, read: Callable[[str | None], T]
) -> T:
    if typed is not None:
        return read(chosen_project(client, typed))
    if not everywhere and (checkout := current_checkout()):
        try:
            # A main checkout's path names its project, which spares the server a git call.
            if (checkout / ".git").is_dir():
                try:
                    return read(str(checkout))
                except DalangError as error:
                    if error.code != "ambiguous_id":  # else the repository holds several
                        raise
            return read(chosen_project(client, None))
        except Unavailable:
            raise
        except DalangError:
            pass  # a repository, but not a project
    return read(None)


def current_checkout() -> Path | None:
    try:
        here = Path.cwd()
    except FileNotFoundError:  # a worktree that has since landed
        return None
    return checkout_around(here)


def checkout_around(folder: Path) -> Path | None:
    """Codex's sandbox can leave an empty `.git` in the temp folder, and that makes no checkout."""
    marks = (each / ".git" for each in (folder, *folder.parents))
    return next((git.parent for git in marks if git.is_file() or (git / "HEAD").exists()), None)
