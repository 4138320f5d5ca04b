"""`dalang prd`."""

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.commands.code.job import report_added, start_option
from dalang.cli.options import agent_option, all_option, json_option, project_option
from dalang.cli.projects import chosen_project, list_in_project
from dalang.cli.shells import offer_shell


@click.group()
def prd() -> None:
    """See how far each PRD has come, and take one to the backlog."""


@prd.command("list")
@project_option
@all_option
@json_option
def list_prds(project: str | None, everywhere: bool) -> None:
    """List PRDs, with the count of their tasks that are done."""
    rows = list_in_project(Client(), "/prds", project, everywhere)
    output.listing(
        rows,
        {
            "project": "project_id",
            "path": "path",
            "status": "status",
            "done": lambda row: f"{row['done']} of {row['tasks']}" if row["tasks"] else "",
            "title": "title",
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
def take(name: str, project: str | None, **fields: object) -> None:
    """Add one task for a whole PRD, given by its path or name."""
    client = Client()
    offer_shell(client, project_id := chosen_project(client, project))
    path = route("projects", project_id, "prds", "tasks")
    report_added(client.post(path, prd=name, **fields))
