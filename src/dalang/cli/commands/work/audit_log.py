"""`dalang audit-log`."""

import json

import click

from dalang.cli import output
from dalang.cli.client import Client
from dalang.cli.options import complete_project, json_option
from dalang.cli.output import Json


@click.command("audit-log")
@click.option("--who", metavar="TEXT", help="Part of an email, or of a token's name or id.")
@click.option("--type", metavar="T", help="Such as access.refused, task.created or just task.")
@click.option("--project", metavar="P", shell_complete=complete_project, help="An id or name.")
@click.option("--task", metavar="ID")
@click.option("--days", type=float, metavar="N", help="Only as far back as this.")
@click.option("--limit", type=int, default=50, show_default=True, help="At most 1,000.")
@click.option("--offset", type=int, help="Leave out this many of the newest.")
@json_option
def audit_log(**wanted: object) -> None:
    """Show who did what, newest first."""
    entries = Client().get("/audit-log", **wanted)
    output.listing(
        entries,
        {
            "when": lambda row: output.moment(row["time"]),
            "who": lambda row: f"{row['actor']}, by {row['via']}",
            "what": lambda row: (row["type"], "red" if row["type"] == "access.refused" else ""),
            "details": _details,
        },
        empty="Nothing of that kind is on record.",
    )


def _details(entry: Json) -> str:
    about = {"task": entry["task_id"]} if entry["task_id"] else {"project": entry["project_id"]}
    return " ".join(
        f"{name}={json.dumps(value, ensure_ascii=False)[:200]}"
        for name, value in (about | entry["data"]).items()
        if value is not None
    )
