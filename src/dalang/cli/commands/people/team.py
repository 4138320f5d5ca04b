"""`dalang card` and `dalang member`."""

from datetime import date, datetime
from typing import Any

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route
from dalang.cli.options import completing, confirm, json_option, text_or_stdin, together, yes_option
from dalang.cli.output import Json, Span, print_json, report, say, state, wants_json

_COLUMNS = "backlog, doing, review or done."
_BAR_WIDTH = 40
card_argument = click.argument(
    "card_id", metavar="ID", shell_complete=completing("/cards", "title")
)
card_options = together(
    click.option("--body", metavar="T", callback=text_or_stdin, help="- reads stdin."),
    click.option("--project", metavar="P", help="An id, name or path."),
    click.option("--assignee", metavar="EMAIL", help="One of `dalang member list`."),
    click.option("--start", "start_date", metavar="DAY", help="Such as 2027-01-31."),
    click.option("--due", "due_date", metavar="DAY"),
)
filter_options = together(
    click.option("--project", metavar="P", help="Only this project's."),
    click.option("--assignee", metavar="EMAIL", help="Only this member's."),
    click.option("--search", "q", metavar="WORDS", help="In the title and text."),
)


def _given(client: Client, fields: Json) -> Json:
    if fields.get("project"):
        fields["project"] = projects.chosen_project(client, fields["project"])
    return {name: value for name, value in fields.items() if value is not None}


@click.group()
def card() -> None:
    """Keep the team's board of work that people do."""


@card.command()
@click.argument("title")
@card_options
@click.option("--column", metavar="C", help=f"{_COLUMNS}  [default: backlog]")
@json_option
def add(**fields: Any) -> None:
    """Add a card at the top of a column.

    It has no project unless you name one.
    """
    client = Client()
    found = client.post("/cards", **_given(client, fields))
    report(found, f"Added card {found['id']} to {found['column']}.")


@card.command("set")
@card_argument
@click.option("--title", metavar="T")
@card_options
@json_option
def change(card_id: str, **fields: Any) -> None:
    """Change a card. '' empties a field."""
    client = Client()
    given = _given(client, fields).items()
    body = {name: text if name in ("title", "body") else text or None for name, text in given}
    found = client.request("PATCH", route("cards", card_id), body=body)
    report(found, f"Changed card {found['id']}.")


@card.command("list")
@filter_options
@click.option("--column", metavar="C", help=_COLUMNS)
@json_option
def list_cards(**filters: Any) -> None:
    """List the cards, column by column."""
    client = Client()
    rows = client.get_all("/cards", **_given(client, filters))
    output.listing(
        rows,
        {
            "id": "id",
            "column": "column",
            "project": "project_id",
            "assignee": "assignee",
            "dates": _dates,
            "task": lambda row: state(row["task"] and row["task"]["state"]),
            "title": "title",
        },
        empty='No such cards. Add one: dalang card add "Call the printer"',
    )


@card.command()
@card_argument
@json_option
def show(card_id: str) -> None:
    """Show a card."""
    found = Client().get(route("cards", card_id))
    if wants_json():
        return print_json(found)
    task = found["task"]
    return output.details(
        {
            "card": found["id"],
            "title": found["title"],
            "column": found["column"],
            "project": found["project_id"],
            "assignee": found["assignee"],
            "dates": _dates(found),
            "task": task
            and f"{task['id']}: {task['state']}, {task['phases_done']}/{task['phases']}",
            "text": found["body"],
        }
    )


@card.command()
@card_argument
@click.argument("column")
@click.option("--after", metavar="ID", help="The card that it comes beneath.  [default: the top]")
@json_option
def move(card_id: str, column: str, after: str | None) -> None:
    """Move a card to backlog, doing, review or done."""
    found = Client().post(route("cards", card_id, "move"), column=column, after=after)
    report(found, f"Moved card {found['id']} to {found['column']}.")


@card.command()
@card_argument
@click.option("--flow", metavar="F", help="feature, bug or audit.  [default: feature]")
@click.option("--priority", metavar="P", help="low, medium, high or urgent.")
@click.option("--project", metavar="P", help="Moves the card there. Needed if it has none.")
@json_option
def escalate(card_id: str, **fields: Any) -> None:
    """Make a task of a card, for an agent to do."""
    client = Client()
    found = client.post(route("cards", card_id, "task"), **_given(client, fields))
    report(found, f"Its task: dalang task show {found['task']['id']}")


@card.command()
@card_argument
@json_option
def unlink(card_id: str) -> None:
    """Unlink a card from its task. The task stays."""
    found = Client().delete(route("cards", card_id, "task"))
    report(found, f"Card {found['id']} has no task now.")


@card.command()
@card_argument
@yes_option
@json_option
def delete(card_id: str, yes: bool) -> None:
    """Delete a card. Its task stays."""
    client = Client()
    found = client.get(route("cards", card_id))
    confirm(f"Delete the card “{found['title']}”?", yes=yes)
    report(client.delete(route("cards", found["id"])), f"Deleted card {found['id']}.")


@card.command()
@filter_options
@click.option("--scale", metavar="S", help="day, week or month.")
@click.option("--from", "start", metavar="DAY", help="Where the window begins.")
@click.option("--by-project", is_flag=True, help="One row for each project.")
@json_option
def timeline(by_project: bool, **filters: Any) -> None:
    """Draw the cards on a date axis."""
    client, today = Client(), datetime.now().astimezone().date()
    found = client.get("/board/timeline", today=today, **_given(client, filters))
    if wants_json():
        return print_json(found)
    if by_project:
        spans = (row for row in found["rows"] if row["span"])
        rows = [row["span"] | {"name": row["project_id"] or "(no project)"} for row in spans]
    else:
        rows = [bar | {"name": bar["card"]["title"]} for bar in found["bars"] + found["outside"]]
    output.table(
        rows,
        {
            "first": "first",
            "last": "last",
            "": lambda row: _bar(row, found["ticks"][0], found["last"]),
            "note": lambda row: ("due before it starts", "red") if row["reversed"] else None,
            "what": "name",
        },
        empty="No card has a date.",
    )
    if found["unscheduled"]:
        say(f"Unscheduled: {output.count(len(found['unscheduled']), 'card')}.")
    if found["left_out"]:
        output.warn(f"Left out of long columns: {found['left_out']:,}. Spans may be short.")
    return None


def _bar(span: Json, first: str, last: str) -> Span:
    if span["last"] < first or span["first"] > last:
        return ("outside the window", "dim")

    def days_in(day: str) -> int:
        return (date.fromisoformat(min(max(day, first), last)) - date.fromisoformat(first)).days

    per_day = _BAR_WIDTH / (days_in(last) + 1)
    left, right = int(days_in(span["first"]) * per_day), int((days_in(span["last"]) + 1) * per_day)
    return ("·" * left + "█" * max(right - left, 1)).ljust(_BAR_WIDTH, "·")


def _dates(row: Json) -> str:
    named = {"from": row["start_date"], "due": row["due_date"]}
    return " ".join(f"{word} {day}" for word, day in named.items() if day)


@click.group()
def member() -> None:
    """Keep the people whom cards are given to."""


@member.command("add")
@click.argument("email")
@click.option("--name", metavar="N")
@json_option
def add_member(email: str, name: str | None) -> None:
    """Add a member. This makes no account."""
    found = Client().post("/members", email=email, name=name)
    report(found, f"Added {found['email']}.")


@member.command("list")
@json_option
def list_members() -> None:
    """List the members."""
    rows = Client().get("/members")
    output.listing(
        rows,
        {
            "email": "email",
            "name": "name",
            "cards": lambda row: str(row["cards"]),
        },
        empty="No members. Add one: dalang member add EMAIL",
    )


@member.command()
@click.argument("email")
@click.argument("name")
@json_option
def rename(email: str, name: str) -> None:
    """Change a member's name. The email cannot change."""
    found = Client().request("PATCH", route("members", email), body={"name": name})
    report(found, f"{found['email']} is now {found['name']}.")


@member.command()
@click.argument("email")
@json_option
def remove(email: str) -> None:
    """Remove a member. Their cards stay, with no assignee."""
    found = Client().delete(route("members", email))
    left = output.count(found["cards"], "card")
    report(found, f"Removed {found['email']}, who had {left}.")
