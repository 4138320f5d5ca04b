"""`dalang radar`."""

import click

from dalang.cli import output, projects
from dalang.cli.client import Client
from dalang.cli.options import all_option, json_option, project_option
from dalang.cli.output import Json

_MOST_NAMED = 5


@click.command()
@project_option
@all_option
@click.option("--task", "task_id", metavar="ID", help="Only what this task overlaps.")
@json_option
def radar(project: str | None, everywhere: bool, task_id: str | None) -> None:
    """Show which tasks change the same files, and which would conflict."""
    everywhere |= task_id is not None
    rows = projects.list_in_project(Client(), "/radar", project, everywhere, task_id=task_id)
    output.listing(
        rows,
        {
            "state": lambda row: output.state("conflict" if row["conflicts"] else "merges"),
            "task": lambda row: _named(row["task"]),
            "with": lambda row: _named(row["other"]) if row["other"] else row["target"],
            "files": _files,
        },
        empty="No task changes the same file as another, or as its target.",
    )


def _named(task: Json) -> str:
    return f"{task['id']} {task['title']}"


def _files(row: Json) -> str:
    more = (row["conflict_count"] or row["file_count"]) - _MOST_NAMED
    named = ", ".join((row["conflicts"] or row["files"])[:_MOST_NAMED])
    return f"{named} and {more:,} more" if more > 0 else named
