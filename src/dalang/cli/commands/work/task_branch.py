"""`dalang task message`."""

import click

from dalang.cli.client import Client, route
from dalang.cli.options import json_option, task_argument
from dalang.cli.output import report


@click.command()
@task_argument
@click.option("--edit", is_flag=True, help="Change it in your editor.")
@json_option
def message(task_id: str, edit: bool) -> None:
    """Show the commit message that a task would land with."""
    client = Client()
    found = client.get(path := route("tasks", task_id, "message"))
    if edit and (edited := click.edit(f"{found['commit_message']}\n")) is not None:
        client.request("PATCH", route("tasks", task_id), body={"commit_message": edited})
        found = client.get(path)
    report(found, found["commit_message"])


COMMANDS = [message]
