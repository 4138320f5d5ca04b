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
from dalang.cli.output import Json, count, print_json, report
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
    as_json: bool,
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
    _show(entry, as_json)


@changelog.command()
@project_option
@json_option
def inputs(project: str | None, as_json: bool) -> None:
    """Show what an entry could be written from."""
    client = Client()
    found = client.get(project_route(client, project, "changelog", "inputs"))
    if as_json:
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
def list_entries(search: str | None, project: str | None, everywhere: bool, as_json: bool) -> None:
    """List entries, newest first."""
    rows = projects.list_in_project(Client(), "/changelog", project, everywhere, q=search)
    if as_json:
        return print_json(rows)
    return output.table(
        rows,
        {
            "id": lambda row: row["id"],
            "written": lambda row: "writing" if row["writing"] else output.ago(row["created_at"]),
            "title": lambda row: row["title"],
            "from": lambda row: row["scope"] + (" (fallback)" if row["fallback"] else ""),
        },
        empty="No entries.",
    )


@changelog.command()
@_entry_argument
@json_option
def show(entry_id: str, as_json: bool) -> None:
    """Print an entry as Markdown."""
    _show(Client().get(route("changelog", entry_id)), as_json)


@changelog.command()
@_entry_argument
@click.option("--title", metavar="T", help="A new title.")
@click.option("--body", metavar="TEXT", callback=text_or_stdin, help="New notes; - reads stdin.")
@json_option
def edit(entry_id: str, title: str | None, body: str | None, as_json: bool) -> None:
    """Change an entry. With no option, its notes open in your editor."""
    client, path = Client(), route("changelog", entry_id)
    if title is None and body is None:
        if not output.interactive():
            raise click.UsageError("Give --title or --body.")
        body = click.edit(client.get(path)["body"], extension=".md")
    _show(client.request("PATCH", path, body={"title": title, "body": body}), as_json)


@changelog.command()
@_entry_argument
@yes_option
@json_option
def delete(entry_id: str, yes: bool, as_json: bool) -> None:
    """Delete an entry for good."""
    client = Client()
    entry = client.get(route("changelog", entry_id))
    confirm(f"Delete the entry {entry['title']}?", yes=yes)
    report(client.delete(route("changelog", entry["id"])), as_json, f"Deleted {entry['title']}.")


def _show(entry: Json, as_json: bool) -> None:
    if as_json:
        return print_json(entry)
    if warning := entry["warning"] or (entry["writing"] and "It is still being written."):
        output.warn(warning)
    return click.echo(output.printable(f"# {entry['title']}\n\n{entry['body']}"))
