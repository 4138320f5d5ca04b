"""A project's variables: those of the user's shell in it, stored sealed, and shown by name."""

import json
import os
from functools import lru_cache, partial
from pathlib import Path

import sqlalchemy as sa

from dalang.base.projects import repository
from dalang.base.projects.checkouts import checkout_at
from dalang.base.projects.events import ProjectChanged, ProjectRemoved
from dalang.base.projects.models import Project
from dalang.base.projects.schemas import EnvironmentOut, Shell, ShellOutcome
from dalang.base.projects.service import get_project
from dalang.core import vault
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput
from dalang.core.home import Home
from dalang.core.unit_of_work import UnitOfWork
from dalang.system.git_variables import SHELLS
from dalang.system.shell import inheritable, user_environment
from dalang.system.variables import matching

# They tell one terminal window from the next, and would make every shell look like a new one.
_OF_A_WINDOW = (
    *("_", "SHLVL", "WINDOWID", "STY", "GPG_TTY", "SSH_TTY", "SSH_CLIENT", "SSH_CONNECTION"),
    *("TERM_*", "ITERM_*", "KITTY_*", "WEZTERM_*", "ALACRITTY_*", "GHOSTTY_*", "WT_*", "VSCODE_*"),
    *("GNOME_TERMINAL_*", "KONSOLE_*", "ZELLIJ*", "XDG_SESSION_*", "*_SESSION_KEY", "DIRENV_*"),
)
# These name something that goes when its login ends.
_OF_A_LOGIN = ("SSH_AUTH_SOCK", "TMPDIR", "XDG_RUNTIME_DIR")


def stored_shell(home: Home, project: Project) -> dict[str, str] | None:
    """None if it has none, or if the key that sealed it is lost."""
    text = _unsealed(home.root, project.sealed_shell) if project.sealed_shell else None
    return json.loads(text) if text else None


def variables_of(home: Home, project: Project) -> dict[str, str]:
    """As they are in the user's checkout. Until it has been given a shell, the server's."""
    server = user_environment()
    if (variables := _live_shell(home, project)) is None:
        return server
    needed = ("PATH", "HOME", *_OF_A_LOGIN)
    return {name: server[name] for name in needed if name in server} | variables


def _live_shell(home: Home, project: Project) -> dict[str, str] | None:
    if (variables := stored_shell(home, project)) is None:
        return None
    for name in _OF_A_LOGIN:
        if name in variables and not os.path.exists(variables[name]):
            del variables[name]
    return variables


def give_shells_to_git(uow: UnitOfWork, _: ProjectChanged | ProjectRemoved | None = None) -> None:
    """They are held in memory, so that no git command has to ask the database."""
    for git_dir, sealed in uow.session.execute(
        # The last one wins, where projects share a repository or its folder is another's by now.
        sa.select(Project.git_dir, Project.sealed_shell).order_by(
            Project.removed_at.is_(None), Project.sealed_shell.is_not(None), Project.shell_taken_at
        )
    ):
        if git_dir:
            shell = partial(_live_shell, uow.home, Project(sealed_shell=sealed))
            SHELLS[Path(os.path.realpath(git_dir))] = shell


def show_environment(uow: UnitOfWork, project_id: str) -> EnvironmentOut:
    return _described(uow, get_project(uow, project_id))


def _described(uow: UnitOfWork, project: Project) -> EnvironmentOut:
    has_shell = stored_shell(uow.home, project) is not None
    return EnvironmentOut(
        source="shell" if has_shell else "server",
        names=sorted(variables_of(uow.home, project)),
        taken_at=project.shell_taken_at if has_shell else None,
        taken_in=project.shell_taken_in if has_shell else None,
    )


async def offer_shell(app: App, actor: Actor, project_id: str, shell: Shell) -> ShellOutcome:
    """A shell in the project replaces any other. One in no repository replaces only its like."""
    project = await app.db.read(get_project, project_id)
    folder = Path(os.path.realpath(shell.folder))
    is_inside, is_foreign = await _whose(app.home, project, folder)
    # One that was added by its bare repository's path learns here where the user's files are.
    lacks_files = is_inside and not (project.folder / ".git").exists()
    checkout = await checkout_at(folder) if lacks_files else None
    if is_foreign and shell.insist:
        raise Conflict(
            f"{folder} belongs to another repository or to a task, and so may this shell's "
            f"variables. Run it in {project.folder}."
        )
    passing = matching(shell.variables, _OF_A_WINDOW)
    offered = {k: v for k, v in inheritable(shell.variables).items() if k not in passing}

    def store(uow: UnitOfWork) -> ShellOutcome:
        row = get_project(uow, project.id)
        row.checkout = str(checkout) if checkout else row.checkout
        before = stored_shell(uow.home, row)
        was_inside = before is not None and row.shell_is_from_inside
        is_taken = shell.insist or is_inside or not (is_foreign or was_inside)
        if is_taken and (offered != before or is_inside != was_inside):
            row.sealed_shell = vault.seal(uow.home, json.dumps(offered))
            row.shell_taken_at, row.shell_taken_in = uow.now, str(folder)
            row.shell_is_from_inside = is_inside
            uow.record(ProjectChanged(project_id=row.id, fields=["environment"]), actor)
        lost = sorted((before or {}).keys() - offered.keys()) if is_taken else []
        after = _described(uow, row)
        return ShellOutcome(**after.model_dump(), is_taken=is_taken, lost=lost)

    return await app.db.write(store)


async def _whose(home: Home, project: Project, folder: Path) -> tuple[bool, bool]:
    """Whether a folder is the project's, and whether it is something else's."""
    if folder.is_relative_to(home.root):
        return False, True
    try:
        around = await repository.locate(str(folder))
    except InvalidInput:
        return False, False
    if around.git_dir == Path(project.git_dir):
        return True, False
    # A home folder that is kept in git is not what the shell was set up for.
    return False, not Path.home().resolve().is_relative_to(around.path)


def forget_shell(uow: UnitOfWork, actor: Actor, project_id: str) -> EnvironmentOut:
    project = get_project(uow, project_id)
    project.sealed_shell = None
    uow.record(ProjectChanged(project_id=project.id, fields=["environment"]), actor)
    return _described(uow, project)


@lru_cache(maxsize=64)
def _unsealed(root: Path, sealed: str) -> str | None:
    """Remembered, since each hook call of a run asks."""
    return vault.unseal(Home(root), sealed)
