"""`dalang changelog`."""

import time

import click

from dalang.cli import output, projects
from dalang.cli.changes import Changes, persistently
from dalang.cli.client import Client, route
from dalang.cli.options import (
    all_option,
    confirm,
    json_option,
    project_option,
    text_or_stdin,
    yes_option,
)
from dalang.cli.output import Json, count, print_json, report, wants_json
from dalang.cli.projects import project_route

_entry_argument = click.argument("entry_id", metavar="ID")


@click.group()
def changelog() -> None:
    """Have an agent write release notes from tasks, commits or a version."""


@changelog.command()
@click.option("--since", metavar="DAY", help="Tasks landed on this day (YYYY-MM-DD) or later.")
@click.option("--until", metavar="DAY", help="With --since: the last day.  [default: today]")
@click.option("--commits", metavar="A..B", help="The commits after A, up to B or HEAD.")
@click.option("--tag", metavar="TAG", help="A version, since the tag before it.")
@click.option("--title", metavar="T", help="[default: the version, or the dates]")
@project_option
@json_option
def write(
    since: str | None,
    until: str | None,
    commits: str | None,
    tag: str | None,
    title: str | None,
    project: str | None,
) -> None:
    """Write an entry, and print it."""
    if sum(map(bool, (since, commits, tag))) != 1 or (until and not since):
        raise click.UsageError("Give one of --since, --commits and --tag.")
    if commits:
        start, _, end = commits.partition("..")
        source = {"source": "commits", "start": start, "end": end or "HEAD"}
    elif since:
        source = {"source": "tasks", "since": since, "until": until or time.strftime("%F")}
    else:
        source = {"source": "version", "tag": str(tag)}
    client = Client()
    asked = client.post(project_route(client, project, "changelog"), title=title, **source)
    path = route("changelog", asked["id"])
    with Changes(client, lambda event: event["type"].startswith("changelog.")) as changes:
        while (entry := persistently(lambda: client.get(path)))["writing"]:
            changes.wait()
    _show(entry)


@changelog.command()
@project_option
@json_option
def inputs(project: str | None) -> None:
    """Show what an entry could be written from."""
    client = Client()
    found = client.get(project_route(client, project, "changelog", "inputs"))
    if wants_json():
        return print_json(found)
    offers = {
        "tasks": f"{count(found['done_tasks'], 'task')} landed",
        "commits": "any range",
        "version": ", ".join(found["tags"]),
    }
    return output.details(offers | found["reasons"])


@changelog.command("list")
@click.option("--search", metavar="WORDS", help="In the title or the notes.")
@project_option
@all_option
@json_option
def list_entries(search: str | None, project: str | None, everywhere: bool) -> None:
    """List entries, newest first."""
    rows = projects.list_in_project(Client(), "/changelog", project, everywhere, q=search)
    output.listing(
        rows,
        {
            "id": "id",
            "written": lambda row: "writing" if row["writing"] else output.ago(row["created_at"]),
            "title": "title",
            "from": lambda row: row["scope"] + (" (fallback)" if row["fallback"] else ""),
        },
        empty="No entries.",
    )


@changelog.command()
@_entry_argument
@json_option
def show(entry_id: str) -> None:
    """Print an entry as Markdown."""
    _show(Client().get(route("changelog", entry_id)))


@changelog.command()
@_entry_argument
@click.option("--title", metavar="T", help="A new title.")
@click.option("--body", metavar="TEXT", callback=text_or_stdin, help="New notes; - reads stdin.")
@json_option
def edit(entry_id: str, title: str | None, body: str | None) -> None:
    """Change an entry. With no option, its notes open in your editor."""
    client, path = Client(), route("changelog", entry_id)
    if title is None and body is None:
        if not output.interactive():
            raise click.UsageError("Give --title or --body.")
        body = click.edit(client.get(path)["body"], extension=".md")
    _show(client.request("PATCH", path, body={"title": title, "body": body}))


@changelog.command()
@_entry_argument
@yes_option
@json_option
def delete(entry_id: str, yes: bool) -> None:
    """Delete an entry for good."""
    client = Client()
    entry = client.get(route("changelog", entry_id))
    confirm(f"Delete the entry {entry['title']}?", yes=yes)
    report(client.delete(route("changelog", entry["id"])), f"Deleted {entry['title']}.")


def _show(entry: Json) -> None:
    if wants_json():
        return print_json(entry)
    if warning := entry["warning"] or (entry["writing"] and "It is still being written."):
        output.warn(warning)
    return click.echo(output.printable(f"# {entry['title']}\n\n{entry['body']}"))
