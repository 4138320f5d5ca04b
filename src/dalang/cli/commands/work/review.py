"""`dalang review`."""

import click

from dalang.cli import output, projects
from dalang.cli.changes import Changes, persistently
from dalang.cli.client import Client, route
from dalang.cli.options import agent_option, json_option, project_option, task_argument
from dalang.cli.output import Json, print_json, report, say, wants_json
from dalang.core.errors import DalangError

_model_option = click.option("--model", metavar="M", help="The reviewer's model.")
_effort_option = click.option("--effort", metavar="E", help="The reviewer's effort.")


@click.group()
def review() -> None:
    """Have another agent review finished work."""


@review.command()
@task_argument
@agent_option
@_model_option
@_effort_option
@json_option
def start(task_id: str, **choice: str | None) -> None:
    """Have a finished task reviewed, and wait for the findings."""
    client, path = Client(), route("tasks", task_id, "reviews")
    with Changes(client, lambda event: event["type"].startswith("review.")) as changes:
        found = client.post(path, **choice)
        say(("Reviewing. Ctrl-C leaves it to go on.", "dim"), stderr=True)
        while found["state"] == "pending":
            changes.wait()
            found = persistently(lambda: client.get(path))[0]
    if found["state"] == "failed":
        raise DalangError(found["summary"])
    _show(client, task_id)


@review.command()
@task_argument
@json_option
def show(task_id: str) -> None:
    """Show a task's latest review, and its comments."""
    _show(Client(), task_id)


@review.command()
@task_argument
@json_option
def send(task_id: str) -> None:
    """Send the unsent comments to the task's agent, starting it again if need be."""
    message = Client().post(route("tasks", task_id, "comments", "send"), resume=True)
    report(message, "The comments are on their way.")


@review.command()
@project_option
@agent_option
@_model_option
@_effort_option
@json_option
def on(project: str | None, **choice: str | None) -> None:
    """Have each of a project's tasks reviewed when it is first finished."""
    report(_put(project, {"enabled": True, **choice}), "Finished tasks will be reviewed.")


@review.command()
@project_option
@json_option
def off(project: str | None) -> None:
    """Review only on request."""
    report(_put(project, {"enabled": False}), "Tasks are reviewed only on request.")


def _put(project: str | None, change: Json) -> Json:
    client = Client()
    path = route("projects", projects.chosen_project(client, project), "reviewer")
    reviewer: Json = client.request("PUT", path, body=change)
    return reviewer


def _show(client: Client, task_id: str) -> None:
    latest = next(iter(client.get(route("tasks", task_id, "reviews"))), None)
    comments = client.get(route("tasks", task_id, "comments"))
    if wants_json():
        return print_json({"review": latest, "comments": comments})
    if latest:
        say((f"{latest['agent'] or 'Review'}: ", "bold"), latest["summary"] or "under way")
    return output.table(
        comments,
        {
            "place": lambda row: f"{row['path']}:{row['current_line'] or row['line']}",
            "by": lambda row: row["author"].removeprefix("agent:"),
            "state": lambda row: row["delivery"] or "draft",
            "comment": "text",
        },
        empty="There are no comments.",
    )
