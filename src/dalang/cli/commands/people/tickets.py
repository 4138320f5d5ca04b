"""`dalang ticket` and `dalang desk`."""

from typing import Any

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route
from dalang.cli.options import (
    all_option,
    completing,
    confirm,
    json_option,
    project_option,
    text_or_stdin,
    yes_option,
)
from dalang.cli.output import Json, print_json, report, say, state, wants_json
from dalang.core.errors import DalangError

ticket_argument = click.argument(
    "name", metavar="TICKET", shell_complete=completing("/tickets", "title", value="name")
)


@click.group()
def ticket() -> None:
    """Triage what comes from the help center and GitHub issues."""


@ticket.command("list")
@project_option
@all_option
@click.option("--state", "wanted", metavar="S", help="new, accepted, rejected, duplicate, closed.")
@click.option("--search", metavar="WORDS", help="In the title, text and sender.")
@json_option
def list_tickets(
    project: str | None, everywhere: bool, wanted: str | None, search: str | None
) -> None:
    """List the tickets, newest first."""
    client = Client()
    rows = projects.list_in_project(client, "/tickets", project, everywhere, state=wanted, q=search)
    output.listing(
        rows,
        {
            "ticket": "name",
            "state": "state",
            "task": lambda row: state(row["task"] and row["task"]["state"]),
            "from": _source,
            "sent": lambda row: output.ago(row["created_at"]),
            "title": "title",
        },
        empty="No such tickets. To take some: dalang desk set --help",
    )


def _source(row: Json) -> str:
    return f"GitHub #{row['issue']}" if row["issue"] else "help center"


@ticket.command()
@ticket_argument
@json_option
def show(name: str) -> None:
    """Show a ticket.

    TICKET is a name such as shop-12, or an id.
    """
    found = Client().get(route("tickets", name))
    if wants_json():
        return print_json(found)
    task = found["task"]
    output.details(
        {
            "ticket": f"{found['name']}, {found['state']}",
            "title": found["title"],
            "kind": found["kind"],
            "from": ", ".join(filter(None, [_source(found), found["sender"], found["url"]])),
            "task": task and f"{task['id']}: {task['state']}",
            "files": ", ".join(each["name"] for each in found["attachments"]),
            "duplicate of": found["original_id"],
            "duplicates": ", ".join(each["name"] for each in found["duplicates"]),
            "similar": ", ".join(each["name"] for each in found["similar"]),
            "reply": found["reply"],
            "problem": found["problem"],
        }
    )
    return say("\n", found["body"])


@ticket.command()
@ticket_argument
@click.option("--flow", metavar="F", help="bug or help.  [default: the ticket's kind]")
@click.option("--priority", metavar="P", help="low, medium, high or urgent.")
@click.option("--title", metavar="T", help="The task's title, in your own words.")
@click.option("--notes", metavar="T", callback=text_or_stdin, help="For the agent. - reads stdin.")
@json_option
def accept(name: str, **fields: Any) -> None:
    """Make a task of a ticket. It waits for your approval."""
    found = Client().post(route("tickets", name, "accept"), **fields)
    report(found, f"Accepted. Read its task: dalang task show {found['task']['id']}")


@ticket.command()
@ticket_argument
@click.option("--reply", metavar="T", callback=text_or_stdin, help="The reason, for its sender.")
@json_option
def reject(name: str, reply: str | None) -> None:
    """Reject a ticket."""
    found = Client().post(route("tickets", name, "reject"), reply=reply)
    report(found, f"Rejected {found['name']}.")


@ticket.command()
@ticket_argument
@click.argument("original")
@json_option
def duplicate(name: str, original: str) -> None:
    """Join a ticket to another, whose progress its sender then sees."""
    found = Client().post(route("tickets", name, "duplicate"), of=original)
    report(found, f"{found['name']} is a duplicate now.")


@ticket.command()
@ticket_argument
@json_option
def reopen(name: str) -> None:
    """Take back a decision, so that the ticket is new again."""
    found = Client().post(route("tickets", name, "reopen"))
    report(found, f"{found['name']} is new again.")


@ticket.command()
@ticket_argument
@click.argument("text", callback=text_or_stdin)
@json_option
def reply(name: str, text: str) -> None:
    """Set the words on a ticket's status page."""
    found = Client().request("PUT", route("tickets", name, "reply"), body={"reply": text})
    report(found, f"The sender of {found['name']} sees it on their status page.")


@ticket.command()
@ticket_argument
@yes_option
@json_option
def delete(name: str, yes: bool) -> None:
    """Delete a ticket with its files, for good. Its task stays."""
    client = Client()
    found = client.get(route("tickets", name))
    confirm(f"Delete {found['name']} and its files for good?", yes=yes)
    report(client.delete(route("tickets", found["id"])), f"Deleted {found['name']}.")


@click.group()
def desk() -> None:
    """Choose where a project takes tickets from."""


@desk.command("set")
@project_option
@click.option("--help-center/--no-help-center", default=None, help="On the public origin.")
@click.option("--welcome", metavar="T", callback=text_or_stdin, help="Shown above its form.")
@click.option("--issues/--no-issues", "github_issues", default=None, help="From GitHub.")
@click.option("--label", metavar="L", help="Only the issues with this label. '' takes all.")
@click.option("--on-landing", metavar="A", help="What an issue gets: nothing, comment or close.")
@click.option("--autopilot/--no-autopilot", default=None, help="It makes tasks of new tickets.")
@json_option
def change(project: str | None, **fields: Any) -> None:
    """Change a project's desk."""
    client = Client()
    path = route("desks", projects.chosen_project(client, project))
    found = client.request("PATCH", path, body=fields)
    if found["help_center"] and not found["url"]:
        output.warn("The public origin is off. Start it with `dalang serve --public-port N`.")
    report(found, f"Its help center: {found['url']}" if found["url"] else "Changed.")


@desk.command("list")
@json_option
def list_desks() -> None:
    """List each project's desk."""
    rows = Client().get("/desks")
    output.listing(
        rows,
        {
            "project": "project_id",
            "help center": lambda row: (
                row["url"] or ("not served" if row["help_center"] else "off")
            ),
            "issues": lambda row: (row["repository"] or "on") if row["github_issues"] else "off",
            "on landing": "on_landing",
            "autopilot": lambda row: "on" if row["autopilot"] else "off",
            "problem": "problem",
        },
        empty="No projects. Add one: dalang project add PATH",
    )


@desk.command()
@project_option
@json_option
def refresh(project: str | None) -> None:
    """Ask GitHub for the issues now."""
    client = Client()
    found = client.post(route("desks", projects.chosen_project(client, project), "refresh"))
    if found["problem"]:
        raise DalangError(found["problem"])
    report(found, f"Read the issues of {found['repository']}. See: dalang ticket list")
