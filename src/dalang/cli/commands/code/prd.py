"""`dalang prd`."""

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.commands.code.job import report_added, start_option
from dalang.cli.options import agent_option, all_option, json_option, project_option
from dalang.cli.output import print_json
from dalang.cli.projects import chosen_project, list_in_project
from dalang.cli.shells import offer_shell


@click.group()
def prd() -> None:
    """See how far each PRD has come, and take one to the backlog."""


@prd.command("list")
@project_option
@all_option
@json_option
def list_prds(project: str | None, everywhere: bool, as_json: bool) -> None:
    """List PRDs, with the count of their tasks that are done."""
    rows = list_in_project(Client(), "/prds", project, everywhere)
    if as_json:
        return print_json(rows)
    return output.table(
        rows,
        {
            "project": lambda row: row["project_id"],
            "path": lambda row: row["path"],
            "status": lambda row: row["status"],
            "done": lambda row: f"{row['done']} of {row['tasks']}" if row["tasks"] else "",
            "title": lambda row: row["title"],
        },
        empty="There are no PRDs. Have one written: dalang job prd TITLE",
    )


@prd.command()
@click.argument("name", metavar="PRD")
@click.option("--flow", metavar="F", help="feature or goal.  [default: feature]")
@project_option
@agent_option
@start_option
@json_option
def take(name: str, project: str | None, as_json: bool, **fields: object) -> None:
    """Add one task for a whole PRD, given by its path or name."""
    client = Client()
    offer_shell(client, project_id := chosen_project(client, project))
    path = route("projects", project_id, "prds", "tasks")
    report_added(client.post(path, prd=name, **fields), as_json)
