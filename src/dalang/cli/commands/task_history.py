"""The `dalang task` commands that look back, and go back."""

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.options import json_option, task_argument
from dalang.cli.output import Json, count, report, say


@click.command()
@task_argument
@json_option
def restore(task_id: str, as_json: bool) -> None:
    """Bring a deleted task back, with its work."""
    found = Client().post(route("tasks", task_id, "restore"))
    report(found, as_json, f"Restored task {found['id']}: {found['title']}")


def show_changes(changes: Json, *, stat: bool) -> None:
    files = changes["files"]
    if stat or not files:
        output.table(
            files,
            {
                "change": lambda file: file["kind"],
                "+": lambda file: (str(file["additions"]), "green"),
                "-": lambda file: (str(file["deletions"]), "red"),
                "file": lambda file: file["path"],
            },
            empty="No changes.",
        )
    else:
        for file in files:
            if file["patch"]:
                output.show_diff(file["patch"].removesuffix("\n").split("\n"))
            else:
                say((f"{file['path']}: {file['notice']}", "yellow"), stderr=True)
    if hidden := changes["total_files"] - len(files):
        output.warn(f"The diff is too large to show in full: {count(hidden, 'file')} left out.")


COMMANDS = [restore]
