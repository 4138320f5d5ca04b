"""`dalang crew send`, and the other commands for mail and issues."""

from typing import Any

import click

from dalang.cli import output
from dalang.cli.client import route
from dalang.cli.crews import Crew, crew_options, new_key
from dalang.cli.options import text_or_stdin
from dalang.cli.output import Json, print_json, report, say, state, wants_json

body_option = click.option("--body", metavar="T", callback=text_or_stdin, help="- reads stdin.")


@click.command()
@click.argument("to")
@click.argument("subject")
@body_option
@click.option("--priority", metavar="P", help="urgent, normal, low, later or info.")
@click.option("--reply-to", metavar="ID", help="The mail that this answers.")
@crew_options
def send(crew: Crew, **fields: Any) -> None:
    """Mail a specialist, or the user."""
    sent = crew.post("/mail", key=new_key(), **fields)
    report(sent, f"Sent. Its receipt and replies: dalang crew mail {sent['id']}")


@click.command()
@crew_options
def inbox(crew: Crew) -> None:
    """Print your unread mail, which then counts as read."""
    _show(crew.post("/inbox", key=new_key()))


@click.command()
@click.argument("mail_id", metavar="[ID]", required=False)
@click.option("--involving", metavar="PREFIX", help="Only this specialist's threads.")
@crew_options
def mail(crew: Crew, mail_id: str | None, involving: str | None) -> None:
    """List the latest threads, or print one."""
    if mail_id:
        return _show(crew.get(route("threads", mail_id), limit=1000))
    rows = crew.get("/threads", involving=involving)
    return output.listing(
        rows,
        {
            "id": "id",
            "last": lambda row: output.ago(row["last"]["created_at"]),
            "state": lambda row: state(row["last"]["state"]),
            "mails": lambda row: str(row["count"]),
            "between": lambda row: ", ".join(row["participants"]),
            "subject": "subject",
        },
        empty="No mail yet.",
    )


def _show(letters: list[Json]) -> None:
    if wants_json():
        return print_json(letters)
    for each in letters:
        facts = (each["priority"], each["state"], output.ago(each["created_at"]), each["id"])
        say((f"{each['sender']} to {each['recipient']}  {', '.join(facts)}", "dim"))
        say((each["subject"], "bold"), f"\n{each['body']}".rstrip(), "\n")
    return None if letters else say("No unread mail.")


@click.command("report-issue")
@click.argument("title")
@body_option
@crew_options
def report_issue(crew: Crew, title: str, body: str | None) -> None:
    """File a blocker."""
    issue = crew.post("/issues", title=title, detail=body, key=new_key())
    report(issue, f"Filed issue {issue['id']}.")


@click.command()
@crew_options
def issues(crew: Crew) -> None:
    """List the reported issues, the open ones first."""
    rows = crew.get("/issues")
    output.listing(
        rows,
        {
            "id": "id",
            "state": lambda row: ("resolved", "dim") if row["resolved_at"] else ("open", "yellow"),
            "from": "reporter",
            "issue": lambda row: f"{row['title']}\n{row['detail']}".strip(),
        },
        empty="Nobody has reported one.",
    )


@click.command()
@click.argument("issue_id", metavar="ID")
@click.argument("text", required=False, callback=text_or_stdin)
@crew_options
def resolve(crew: Crew, issue_id: str, text: str | None) -> None:
    """Close an issue, and mail the text to its reporter."""
    issue = crew.post(route("issues", issue_id, "resolve"), text=text)
    report(issue, f"Issue {issue['id']} is resolved.")


COMMANDS = [send, inbox, mail, report_issue, issues, resolve]
