"""`dalang notification`."""

import click

from dalang.cli import output
from dalang.cli.client import Client
from dalang.cli.options import completing, json_option
from dalang.cli.output import report

_COLOURS = {"error": "red", "warning": "yellow"}


@click.group()
def notification() -> None:
    """Read what happened while you were away."""


@notification.command("list")
@click.option("--all", "read_too", is_flag=True, help="Those that are read, too.")
@json_option
def list_notifications(read_too: bool) -> None:
    """List unread notifications, newest first."""
    rows = Client().get_all("/notifications", unread=not read_too)
    output.listing(
        rows,
        {
            "id": "id",
            "when": lambda row: output.ago(row["created_at"]),
            "task": "task_id",
            "what": lambda row: (
                f"{row['title']}\n{row['body']}".strip(),
                _COLOURS.get(row["level"], ""),
            ),
        },
        empty="Nothing new.",
    )


@notification.command()
@click.argument(
    "ids", metavar="[ID]...", nargs=-1, shell_complete=completing("/notifications", "title")
)
@json_option
def read(ids: tuple[str, ...]) -> None:
    """Mark these notifications as read, or all of them."""
    Client().post("/notifications/read", ids=ids or None)
    report({"read": ids or "all"}, "Marked as read.")
