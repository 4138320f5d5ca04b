"""`dalang task message` and `dalang task update`."""

from typing import Any

import click

from dalang.cli import bases
from dalang.cli.client import Client, route
from dalang.cli.options import json_option, task_argument
from dalang.cli.output import report, warn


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


@click.command()
@task_argument
@bases.base_options
@json_option
def update(task_id: str, **fields: Any) -> None:
    """Put a task's work on the tip of its base, or on another base.

    If that conflicts, the merge stays open in its worktree, and its agent is asked to resolve it.
    """
    client = Client()
    task = client.get(route("tasks", task_id))
    base = bases.take_base(client, task["project_id"], fields)
    done = client.request("POST", route("tasks", task["id"], "update"), body=base)
    if done["note"]:
        warn(done["note"])
    told = f"It {'now builds on' if done['changed'] else 'is up to date with'} {done['base']}."
    if done["conflicts"]:
        remedy = f"Resolve that in its worktree, then: dalang task land {task['id']}"
        told = f"It conflicts with {done['base']} in {', '.join(done['conflicts'])}. "
        told += "Its agent has been asked to resolve that." if done["sent_to_agent"] else remedy
    report(done, told)


COMMANDS = [message, update]
