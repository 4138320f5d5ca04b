"""`dalang cron`."""

from typing import Any

import click

from dalang.cli import choices, output, projects
from dalang.cli.client import Client, route
from dalang.cli.makers import maker
from dalang.cli.options import (
    agent_option,
    all_option,
    completing,
    json_option,
    project_option,
    text_or_stdin,
    together,
)
from dalang.cli.output import Json, print_json, report, state, wants_json
from dalang.cli.shells import offer_shell

_WHEN = "A time such as 02:30, or five cron fields."
job_argument = click.argument("job_id", metavar="ID", shell_complete=completing("/cron", "title"))
job_options = together(
    click.option("--timezone", metavar="ZONE", help="Such as Asia/Jakarta."),
    click.option("--body", metavar="T", callback=text_or_stdin, help="- reads stdin."),
    choices.flow_option,
    agent_option,
    choices.model_options,
    click.option("--land/--no-land", default=None, help="Land each task that passes."),
)


@click.group()
def cron() -> None:
    """Start a task at set times."""


@cron.command()
@click.argument("title")
@click.option("--at", "schedule", metavar="WHEN", required=True, help=_WHEN)
@project_option
@job_options
@json_option
def add(project: str | None, **fields: Any) -> None:
    """Add a job. Its time is in the server's zone, unless you name one."""
    client = Client()
    offer_shell(client, project_id := projects.chosen_project(client, project))
    job = client.post("/cron", project=project_id, **fields)
    report(job, f"Added job {job['id']}. {_next(job)}")


@cron.command("set")
@job_argument
@click.option("--title", metavar="T")
@click.option("--at", "schedule", metavar="WHEN", help=_WHEN)
@job_options
@click.option("--on/--off", "enabled", default=None, help="Switch it on or off.")
@json_option
def change(job_id: str, **fields: Any) -> None:
    """Change a job. You become its maker, unless you only switch it off."""
    given = {name: value for name, value in fields.items() if value is not None}
    job = Client().request("PATCH", route("cron", job_id), body=given)
    report(job, f"Changed job {job['id']}. {_next(job)}")


@cron.command("list")
@project_option
@all_option
@json_option
def list_jobs(project: str | None, everywhere: bool) -> None:
    """List the jobs."""
    rows = projects.list_in_project(Client(), "/cron", project, everywhere)
    if wants_json():
        return print_json(rows)
    output.table(
        rows,
        {
            "id": "id",
            "when": lambda row: f"{row['schedule']} ({row['timezone']})",
            "next": lambda row: (
                _moment(row["next_at"]) or ("stopped" if row["enabled"] else "off", "dim")
            ),
            "last": lambda row: state(row["last"] and row["last"]["state"]),
            "made by": maker,
            "title": "title",
        },
        empty='No jobs. Add one: dalang cron add "Update the dependencies" --at 02:30',
    )
    for row in rows:
        if row["enabled"] and row["stopped"]:
            output.say(f"{row['title']} has stopped. {_next(row)}")
    return None


@cron.command()
@job_argument
@json_option
def history(job_id: str) -> None:
    """List a job's firings, newest first."""
    rows = Client().get(route("cron", job_id, "firings"))
    output.listing(
        rows,
        {
            "due": lambda row: _moment(row["due_at"]),
            "state": lambda row: state(row["state"]),
            "task": "task_id",
            "note": "note",
        },
        empty="It has not fired yet.",
    )


@cron.command()
@job_argument
@json_option
def fire(job_id: str) -> None:
    """Fire a job now, as if it were due."""
    firing = Client().post(route("cron", job_id, "firings"))
    fired = f"Fired. See its task: dalang cron history {firing['job_id']}"
    report(firing, f"Skipped. {firing['note']}" if firing["note"] else fired)


@cron.command()
@job_argument
@json_option
def delete(job_id: str) -> None:
    """Delete a job. Its tasks stay."""
    job = Client().delete(route("cron", job_id))
    report(job, f"Deleted job {job['id']}.")


def _moment(timestamp: str | None) -> str:
    """A job has a zone of its own, so a time beside it says that it is in the reader's."""
    return output.moment(timestamp, with_zone=True)


def _next(job: Json) -> str:
    if job["enabled"] and job["stopped"]:
        return f"{job['stopped']} To take it over: dalang cron set {job['id']} --on"
    return f"It fires next on {_moment(job['next_at'])}." if job["enabled"] else "It is off."
