"""`dalang task path`, `shell`, `open`, `try` and `preview`."""

import os
import shlex
import shutil
import sys
import time
from collections.abc import Mapping
from typing import NoReturn

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, find_address, is_local, route
from dalang.cli.options import (
    FREE_TEXT,
    completing,
    confirming,
    json_option,
    project_option,
    task_argument,
    yes_option,
)
from dalang.cli.output import Json, print_json, report, say, some, state, wants_json, warn
from dalang.core.errors import DalangError, InvalidInput

_EDITORS = ("code", "cursor", "zed", "idea", "pycharm", "webstorm", "goland", "rustrover")
_EDITOR_NAMES = {"vscode": "code", "jetbrains": "idea"}
_PREVIEW_SECONDS = 60


def _worktree(client: Client, task_id: str) -> Json:
    """Its `setup` may have to run first."""
    return dict(Client(client.home, timeout=None).post(route("tasks", task_id, "worktree")))


def _become(argv: list[str], folder: str, env: Mapping[str, str]) -> NoReturn:
    os.chdir(folder)
    if not shutil.which(argv[0], path=env.get("PATH")):
        raise InvalidInput(f"There is no program {argv[0]!r} on the PATH.")
    os.execvpe(argv[0], argv, {**env, "PWD": folder})


@click.command()
@task_argument
@json_option
def path(task_id: str) -> None:
    """Print the folder of a task's worktree, as for cd "$(dalang task path ID)"."""
    found = _worktree(Client(), task_id)
    return print_json(found) if wants_json() else click.echo(found["path"])


@click.command(context_settings=FREE_TEXT | {"allow_interspersed_args": False})
@task_argument
@click.argument("command", nargs=-1, type=click.UNPROCESSED)
def shell(task_id: str, command: tuple[str, ...]) -> None:
    """Open your shell in a task's worktree, with its environment, or run COMMAND there."""
    client, argv = Client(), list(command[1:] if command[:1] == ("--",) else command)
    folder = _worktree(client, task_id)["path"]
    if not (is_local() or os.path.isdir(folder)):
        _attach_to_shell(client, task_id, argv)
        return
    variables = client.get(route("tasks", task_id, "variables"))["variables"]
    variables.pop("TERM", None)
    # With this, a `dalang do` in there does not take the shell for the project's own.
    env = {**os.environ, **variables, "DALANG_WORKSPACE": "shell"}
    if not argv and output.interactive():
        say((f"A shell in {folder}. `exit` leaves it.", "dim"), stderr=True)
    _become(argv or [os.environ.get("SHELL") or "/bin/sh"], folder, env)


def _attach_to_shell(client: Client, task_id: str, command: list[str]) -> None:
    from dalang.cli import attach

    if command or not (output.interactive() and sys.stdout.isatty()):
        raise InvalidInput("Its worktree is on another machine. Use a terminal, and no COMMAND.")
    run = client.post(route("tasks", task_id, "shell"))
    closed = attach.attach(find_address(client.home), route("runs", run["id"], "terminal"))
    say(closed or "Detached. The shell stays open.")


@click.command("open")
@task_argument
@click.option(
    "--editor",
    metavar="CMD",
    help="code, cursor, zed, idea, or any command.  [default: $VISUAL, $EDITOR, or one of those]",
)
def open_in_editor(task_id: str, editor: str | None) -> None:
    """Open a task's worktree in your editor."""
    chosen = editor or os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not (chosen := chosen or next(filter(shutil.which, _EDITORS), "")).strip():
        raise InvalidInput("Found no editor. Name one with --editor, or set $EDITOR.")
    folder = _worktree(Client(), task_id)["path"]
    if not os.path.isdir(folder):
        raise InvalidInput(f"{folder} is on another machine. Open it there, or over SSH.")
    try:
        argv = [chosen] if shutil.which(chosen) else shlex.split(_EDITOR_NAMES.get(chosen, chosen))
    except ValueError as error:
        raise InvalidInput(f"The editor's command cannot be read: {error}.") from None
    _become([*argv, folder], folder, os.environ)


@click.command("try")
@click.argument(
    "task_id", metavar="[ID]", required=False, shell_complete=completing("/tasks", "title")
)
@click.option("--undo", is_flag=True, help="Put the checkout back, with your edits since.")
@project_option
@yes_option
@json_option
def try_task(task_id: str | None, undo: bool, project: str | None, yes: bool) -> None:
    """Put a task's work in your own checkout. With no ID, say what is being tried."""
    client = Client(timeout=None)
    task = client.get(route("tasks", task_id), deleted=undo) if task_id else None
    project_id = task["project_id"] if task else projects.chosen_project(client, project)
    place = route("projects", project_id, "try")
    if task and not undo:
        start, checkout = (
            route("tasks", task["id"], "try"),
            projects.own_checkout(client, project_id),
        )
        return _show(
            confirming(lambda sure: client.post(start, checkout=checkout, confirm=sure), yes)
        )
    tried = client.get(place)
    if not undo:
        return _show(tried) if tried else report(tried, "No task is being tried.")
    if task and tried and tried["task_id"] != task["id"]:
        raise DalangError(f"The task that is being tried is {tried['task_id']}, not {task['id']}.")
    undone = confirming(lambda sure: client.delete(place, confirm=sure), yes)
    copies = f" Your other versions are in {undone['copies']}." if undone["copies"] else ""
    return report(undone, f"Took task {undone['task_id']} out of {undone['checkout']}.{copies}")


def _show(tried: Json) -> None:
    report(
        tried,
        f"{tried['checkout']} has the work of task {tried['task_id']}, uncommitted: "
        f"{some(tried['files'])}.\nTo put it back: dalang task try --undo",
    )
    if tried["replaced"]:
        warn(f"Your own changes to {some(tried['replaced'])} clash, and are set aside until then.")
    if tried["left_out"]:
        warn(f"It lacks the changes to {some(tried['left_out'])}.")


@click.command()
@task_argument
@click.option("--stop", is_flag=True, help="Stop it instead.")
@click.option("--log", is_flag=True, help="Only print its state and its latest output.")
@json_option
def preview(task_id: str, stop: bool, log: bool) -> None:
    """Serve a task's worktree with the project's preview command, and print the address."""
    client, place = Client(), route("tasks", task_id, "preview")
    found = client.get(place) if log else _change_preview(client, place, stop)
    if (log or found["problem"]) and found["log"] and not wants_json():
        click.echo(output.printable(found["log"].rstrip()))
    if found["problem"] and not (log or stop):
        raise DalangError(found["problem"])
    address = f" at http://localhost:{found['port']}/" if found["state"] == "listening" else ""
    report(found, "The preview is ", state(found["state"]), f"{address}.")


def _change_preview(client: Client, place: str, stop: bool) -> Json:
    found = client.post(f"{place}/{'stop' if stop else 'start'}")
    deadline = time.monotonic() + _PREVIEW_SECONDS
    while found["state"] in ("starting", "stopping") and time.monotonic() < deadline:
        time.sleep(0.2)
        found = client.get(place)
    return dict(found)


COMMANDS = [path, shell, open_in_editor, try_task, preview]
