"""`dalang attempt`."""

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.consent import agree_to_land
from dalang.cli.options import json_option, task_argument, yes_option
from dalang.cli.outcomes import standing
from dalang.cli.output import Json, print_json, report, say, state, wants_json
from dalang.cli.shells import offer_shell

_CHOICE = ("agent", "model", "effort")


@click.group()
def attempt() -> None:
    """Have several agents try one task, and land the best."""


@attempt.command()
@task_argument
@click.option(
    "--with",
    "choices",
    metavar="AGENT[,MODEL[,EFFORT]]",
    multiple=True,
    required=True,
    help="One attempt. Repeatable.",
)
@click.option("--land", is_flag=True, help="Land the best by itself, if it passes the tests.")
@json_option
def start(task_id: str, choices: tuple[str, ...], land: bool) -> None:
    """Start attempts at a task of the backlog, or add more."""
    attempts = [dict(zip(_CHOICE, choice.split(",", 2), strict=False)) for choice in choices]
    path = route("tasks", task_id, "attempts")
    offer_shell(client := Client())
    ranking = client.post(path, attempts=attempts, land=land)
    started = output.count(len(attempts), "attempt")
    report(ranking, f"Started {started}. Compare them: dalang attempt list {task_id}")


@attempt.command("list")
@task_argument
@json_option
def list_attempts(task_id: str) -> None:
    """Show a task's attempts, the best first."""
    ranking = Client().get(route("tasks", task_id, "attempts"))
    if wants_json():
        return print_json(ranking["attempts"])
    output.table(
        ranking["attempts"],
        {
            "no.": lambda row: str(row["number"]),
            "task": lambda row: row["task"]["id"],
            "agent": lambda row: " ".join(filter(None, (row["task"][key] for key in _CHOICE))),
            "state": lambda row: state(standing(row["task"])),
            "tests": lambda row: state(row["tests"]),
            "lead": lambda row: str(row["lead_rank"] or ""),
            "size": lambda row: row["tests"] and f"+{row['additions']} -{row['deletions']}",
            "cost": _cost,
        },
        empty="It has no attempts.",
    )
    if ranking["comparison"]:
        say((f"The lead: {ranking['comparison']}", "dim"))
    return None


@attempt.command()
@task_argument
@click.argument("number", type=int, required=False)
@yes_option
@json_option
def pick(task_id: str, number: int | None, yes: bool) -> None:
    """Land an attempt: the one with this number, or else the best."""
    client = Client()
    agree_to_land(client, [task_id], yes=yes)
    ranking = client.post(route("tasks", task_id, "attempts", "pick"), number=number)
    picked = next(row for row in ranking["attempts"] if row["picked"])
    follow = f"Follow it: dalang task wait {task_id} --for landed"
    report(picked, f"Attempt {picked['number']} is in the merge queue. {follow}")


def _cost(row: Json) -> str:
    cost = row["cost"]
    if cost["usd"] is None:
        return "unknown"
    return f"${cost['usd']:.2f}" if cost["tokens"] or cost["usd"] else ""
