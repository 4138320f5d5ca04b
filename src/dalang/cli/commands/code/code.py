"""`dalang code`."""

import click

from dalang.cli import output
from dalang.cli.client import Client
from dalang.cli.commands.work.task_history import show_changes
from dalang.cli.options import json_option, project_option
from dalang.cli.output import count, print_json, say, wants_json
from dalang.cli.projects import project_route
from dalang.core.errors import Conflict

_task_option = click.option("--task", metavar="ID", help="In this task's worktree.")


@click.group()
def code() -> None:
    """Read the files of a project's checkout, or of a task's worktree."""


@code.command("list")
@click.argument("path", default="")
@_task_option
@project_option
@json_option
def list_folder(path: str, task: str | None, project: str | None) -> None:
    """List a folder, by its path from the top. Ignored files are left out."""
    client = Client()
    folder = client.get(project_route(client, project, "folder"), path=path, worktree=task)
    if wants_json():
        print_json(folder["entries"])
    else:
        for entry in folder["entries"]:
            sign = {"folder": "/", "link": "@"}.get(entry["kind"], "")
            say(entry["name"] + sign, ("  changed" if entry["changed"] else "", "yellow"))
    if hidden := folder["total"] - len(folder["entries"]):
        output.warn(f"The folder is too large to list in full: {count(hidden, 'file')} left out.")


@code.command()
@click.argument("path")
@click.option("--rev", metavar="REV", help="As it is in this commit.")
@_task_option
@project_option
@json_option
def show(path: str, rev: str | None, task: str | None, project: str | None) -> None:
    """Print a file."""
    client = Client()
    file = client.get(project_route(client, project, "file"), path=path, rev=rev, worktree=task)
    if wants_json():
        return print_json(file)
    if file["text"] is None:
        raise Conflict(f"{file['path']}: {file['notice']}")
    return click.echo(output.printable(file["text"]), nl=False)


@code.command()
@click.option("--stat", is_flag=True, help="Only the files, with their counts of lines.")
@_task_option
@project_option
@json_option
def diff(stat: bool, task: str | None, project: str | None) -> None:
    """Show what is not committed: staged, unstaged and new files."""
    client = Client()
    changes = client.get(project_route(client, project, "changes"), worktree=task)
    return print_json(changes) if wants_json() else show_changes(changes, stat=stat)
