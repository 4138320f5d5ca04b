"""`dalang job`, and what `dalang prd` and `dalang audit` share with it."""

import click

from dalang.cli import output
from dalang.cli.choices import model_options
from dalang.cli.client import Client, route
from dalang.cli.options import (
    agent_option,
    all_option,
    confirm,
    json_option,
    project_option,
    task_argument,
    text_or_stdin,
    together,
    yes_option,
)
from dalang.cli.outcomes import standing
from dalang.cli.output import Json, print_json, report, state, wants_json
from dalang.cli.projects import absolute, chosen_project, list_in_project
from dalang.cli.shells import offer_shell
from dalang.core.errors import InvalidInput

start_option = click.option("--start", is_flag=True, help="Start it at once.")
_brief_option = click.option(
    "--brief",
    metavar="T",
    callback=text_or_stdin,
    help="What the agent should know; - reads stdin.",
)
_job_options = together(project_option, agent_option, model_options, json_option)


def report_added(task: Json) -> None:
    step = "Follow it: dalang task wait" if task["run_id"] else "Start it: dalang task start"
    report(task, f"Task {task['id']}: {task['title']}\n{step} {task['id']}")


def _start(kind: str, project: str | None, **fields: str | None) -> None:
    client = Client()
    project = project if fields.get("folder") else chosen_project(client, project)
    if project:
        offer_shell(client, project)
    task = client.post("/jobs", kind=kind, project=project, **fields)
    report_added(task)


@click.group()
def job() -> None:
    """Have an agent write a PRD, break one into tasks, or write a project's docs."""


@job.command("list")
@project_option
@all_option
@json_option
def list_jobs(project: str | None, everywhere: bool) -> None:
    """List jobs and audits, newest first."""
    rows = list_in_project(Client(), "/jobs", project, everywhere)
    output.listing(
        rows,
        {
            "id": "id",
            "kind": "flow",
            "state": lambda row: state(standing(row)),
            "title": "title",
        },
        empty="There are no jobs.",
    )


@job.command("prd")
@click.argument("title")
@_brief_option
@_job_options
def write_prd(project: str | None, **fields: str | None) -> None:
    """Brainstorm with an agent, which then writes docs/prd/<slug>.md."""
    _start("prd", project, **fields)


@job.command()
@click.argument("prd")
@_brief_option
@_job_options
def breakdown(project: str | None, **fields: str | None) -> None:
    """Have an agent propose the tasks of a PRD. `dalang job accept` adds them."""
    _start("breakdown", project, **fields)


@job.command()
@click.argument("brief", metavar="IDEA", callback=text_or_stdin)
@click.option("--new", "folder", metavar="FOLDER", help="Make a repository and a project there.")
@_job_options
def scaffold(project: str | None, folder: str | None, **fields: str | None) -> None:
    """Brainstorm an idea down to a first objective, and write a new project's docs."""
    _start("scaffold", project, folder=folder and absolute(folder), **fields)


@job.command()
@_brief_option
@_job_options
def reverse(project: str | None, **fields: str | None) -> None:
    """Write a project's docs from its code."""
    _start("reverse", project, **fields)


@job.command()
@task_argument
@click.option("--preview", is_flag=True, help="Only show them.")
@yes_option
@json_option
def accept(task_id: str, preview: bool, yes: bool) -> None:
    """Show the tasks that a breakdown proposes, and add them to the backlog."""
    client, path = Client(), route("tasks", task_id, "breakdown")
    shown = client.get(path)
    if shown["rows"] and not wants_json():
        columns = {
            "no.": lambda row: str(row["line"]),
            "title": lambda row: row["title"],
            "flow": lambda row: row["flow"],
            "after": lambda row: ", ".join(row["after"]),
            "note": lambda row: row["note"],
        }
        output.table(shown["rows"], columns, empty="")
    if shown["problem"]:
        raise InvalidInput(shown["problem"])
    if preview:
        return print_json(shown) if wants_json() else None
    if new := sum(row["action"] == "add" for row in shown["rows"]):
        confirm(f"Add {output.count(new, 'task')}?", yes=yes)
    added = client.post(path, digest=shown["digest"])
    return report(added, f"Added {output.count(added['added'], 'task')}.")
