"""`dalang git`."""

import click

from dalang.cli import output, projects
from dalang.cli.changes import Changes, persistently
from dalang.cli.client import Client, route
from dalang.cli.commands.work.task_history import show_changes
from dalang.cli.options import all_option, json_option, project_option
from dalang.cli.output import Json, print_json, report, say, wants_json
from dalang.cli.projects import project_route
from dalang.core.errors import Conflict

_REMEDIES = {
    "conflict": "Hand it to an agent: dalang git resolve {id}\n"
    "Or resolve and `git add` the files in {worktree}, then: dalang git continue {id}",
    "blocked": "Then: dalang git continue {id}",
}
_stat_option = click.option("--stat", is_flag=True, help="Only the files, with their counts.")
_branch_option = click.option(
    "--branch", metavar="B", help="The branch that changes.  [default: the checked-out one]"
)
_operation_argument = click.argument("operation_id", metavar="ID")


@click.group()
def git() -> None:
    """See a project's history, and merge or rewrite it away from your checkout."""


@git.command()
@click.argument("rev", required=False)
@click.option("--limit", default=50, type=click.IntRange(1, 1000), show_default=True)
@click.option("--skip", default=0, type=click.IntRange(0), help="Commits to leave out first.")
@project_option
@json_option
def log(rev: str | None, limit: int, skip: int, project: str | None) -> None:
    """List the commits of every branch and tag, or of REV, newest first."""
    client = Client()
    page = client.get(project_route(client, project, "graph"), rev=rev, limit=limit, offset=skip)
    output.listing(
        page["commits"],
        {
            "commit": lambda row: row["id"][:8],
            "when": lambda row: output.ago(row["time"]),
            "author": "author",
            "subject": "subject",
            "refs": lambda row: (", ".join(ref["name"] for ref in row["refs"]), "cyan"),
        },
        empty="No commits.",
    )


@git.command()
@click.argument("rev")
@_stat_option
@project_option
@json_option
def show(rev: str, stat: bool, project: str | None) -> None:
    """Show a commit, against its first parent."""
    client = Client()
    commit = client.get(project_route(client, project, "commit"), rev=rev)
    if wants_json():
        return print_json(commit)
    say((commit["id"], "yellow"), f" {commit['author']}, {output.ago(commit['time'])}")
    say(f"{commit['subject']}\n\n{commit['body']}".strip(), "\n")
    return show_changes(commit["changes"], stat=stat)


@git.command()
@click.argument("before")
@click.argument("after")
@_stat_option
@project_option
@json_option
def compare(before: str, after: str, stat: bool, project: str | None) -> None:
    """Show the difference between two revisions."""
    client = Client()
    changes = client.get(project_route(client, project, "compare"), before=before, after=after)
    return print_json(changes) if wants_json() else show_changes(changes, stat=stat)


@git.command()
@project_option
@json_option
def fetch(project: str | None) -> None:
    """Fetch from origin, and forget the branches that it no longer has."""
    client = Client()
    client.post(project_route(client, project, "fetch"))
    report({"fetched": "origin"}, "Fetched from origin.")


def _operation_command(kind: str, summary: str) -> None:
    @_branch_option
    @project_option
    @json_option
    def start(branch: str | None, project: str | None, rev: str | None = None) -> None:
        client = Client()
        path = project_route(client, project, "git-operations")
        _follow(client, client.post(path, kind=kind, branch=branch, revision=rev))

    git.command(kind, help=summary)(start if kind == "pull" else click.argument("rev")(start))


_operation_command("merge", "Merge REV into a branch. No tests are run; a conflict fails it.")
_operation_command("rebase", "Rebase a branch onto REV, keeping a copy.")
_operation_command("pull", "Fetch, and merge what a branch follows.")
_operation_command("drop", "Take the commit REV out of a branch, keeping a copy.")


@git.command()
@project_option
@all_option
@json_option
def operations(project: str | None, everywhere: bool) -> None:
    """List merges, rebases, pulls and drops: open ones first."""
    rows = projects.list_in_project(Client(), "/git-operations", project, everywhere)
    output.listing(
        rows,
        {
            "id": "id",
            "state": lambda row: output.state(row["state"]),
            "operation": "title",
            "note": lambda row: (row["reason"] or row["copy_ref"] or "").partition("\n")[0],
        },
        empty="No git operations.",
    )


@git.command()
@_operation_argument
@json_option
def resolve(operation_id: str) -> None:
    """Hand an operation's conflict to an agent, and wait for the result."""
    client = Client()
    operation = client.post(route("git-operations", operation_id, "resolve"))
    if not wants_json():
        say(f"An agent is on it. Watch: dalang run attach {operation['run_id']}", stderr=True)
    _follow(client, operation)


@git.command("continue")
@_operation_argument
@json_option
def go_on(operation_id: str) -> None:
    """Go on after you have resolved the conflict, or cleared what blocked it."""
    client = Client()
    _follow(client, client.post(route("git-operations", operation_id, "continue")))


@git.command()
@_operation_argument
@json_option
def abort(operation_id: str) -> None:
    """Give an operation up. Its branch stays as it was."""
    operation = Client().post(route("git-operations", operation_id, "abort"))
    report(operation, f"Aborted: {operation['title']}")


def _follow(client: Client, operation: Json) -> None:
    path = route("git-operations", operation["id"])
    with Changes(client, lambda event: event["type"] == "git.operation_changed") as changes:
        while (operation := persistently(lambda: client.get(path)))["state"] in (
            "running",
            "resolving",
        ):
            changes.wait()
    if wants_json():
        print_json(operation)
    if operation["state"] != "done":
        remedy = _REMEDIES.get(operation["state"], "").format_map(operation)
        why = operation["reason"] or "It was aborted."
        raise Conflict(f"{operation['title']}: {why}\n{remedy}".strip())
    if not wants_json():
        say(("Done: ", "green"), f"{operation['title']}. {operation['reason'] or ''}".strip())
        if operation["copy_ref"]:
            say(f"The branch as it was: {operation['copy_ref']}")
