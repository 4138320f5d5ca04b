"""The `dalang task` commands that look back, and go back."""

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.options import agent_option, json_option, task_argument, text_or_stdin
from dalang.cli.output import Json, count, print_json, report, say, wants_json


@click.command()
@task_argument
@click.option("--take", is_flag=True, help="Take one first, if anything has changed.")
@json_option
def snapshots(task_id: str, take: bool) -> None:
    """List the automatic copies of a task's worktree, newest first."""
    client, path = Client(), route("tasks", task_id, "snapshots")
    if take:
        client.post(path)
    rows = client.get_all(path)
    if wants_json():
        return print_json(rows)
    if client.get("/storage/kept", task=task_id):
        say(f"Other files are kept outside git: dalang storage kept {task_id}", stderr=True)
    return output.table(
        rows,
        {
            "id": "id",
            "commit": lambda row: row["commit"][:8],
            "taken": lambda row: output.ago(row["created_at"]),
            "why": "reason",
            "uncommitted": lambda row: count(row["uncommitted"], "file"),
            "left out": lambda row: (", ".join(row["omitted"]), "yellow"),
        },
        empty="No snapshots yet. One is taken whenever the worktree changes.",
    )


@click.command()
@task_argument
@click.argument("snapshot")
@json_option
def rewind(task_id: str, snapshot: str) -> None:
    """Put a task's worktree back to a snapshot. This can be undone."""
    found = Client().post(route("tasks", task_id, "rewind"), snapshot=snapshot)
    undo = f"To undo: dalang task rewind {task_id} {found['undo_id']}"
    report(found, f"Rewound to snapshot {found['id']}. {undo}")


@click.command()
@task_argument
@click.argument("snapshot", required=False)
@click.option("--title", help="The new task's title.")
@click.option("--body", metavar="T", callback=text_or_stdin, help="Its details; - reads stdin.")
@agent_option
@json_option
def fork(task_id: str, **fields: object) -> None:
    """Add a new task that begins from a snapshot; by default, the newest."""
    new = Client().post(route("tasks", task_id, "fork"), **fields)
    report(new, f"Added task {new['id']}. Next: dalang task start {new['id']}")


@click.command()
@task_argument
@json_option
def restore(task_id: str) -> None:
    """Bring a deleted task back, with its work."""
    found = Client().post(route("tasks", task_id, "restore"))
    report(found, f"Restored task {found['id']}: {found['title']}")


def show_changes(changes: Json, *, stat: bool) -> None:
    files = changes["files"]
    if stat or not files:
        output.table(
            files,
            {
                "change": "kind",
                "+": lambda file: (str(file["additions"]), "green"),
                "-": lambda file: (str(file["deletions"]), "red"),
                "file": "path",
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


COMMANDS = [snapshots, rewind, fork, restore]
