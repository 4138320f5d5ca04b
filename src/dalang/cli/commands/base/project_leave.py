"""`dalang project leave`."""

import click

from dalang.cli import projects
from dalang.cli.client import Client
from dalang.cli.options import complete_project, confirm, json_option, yes_option
from dalang.cli.output import Json, print_json, report, say, some, wants_json
from dalang.core.errors import DalangError, Unavailable


@click.command()
@click.argument("typed", metavar="[PROJECT]", required=False, shell_complete=complete_project)
@click.option("--preview", is_flag=True, help="Only show what would go, and what would stay.")
@click.option("--discard-unlanded", is_flag=True, help="Also delete work that has not landed.")
@yes_option
@json_option
def leave(typed: str | None, preview: bool, discard_unlanded: bool, yes: bool) -> None:
    """Remove a project with its worktrees, branches and refs. Unlanded work stays as branches."""
    client = Client(timeout=None)
    asked = {"project": _project(client, typed), "discard_unlanded": discard_unlanded}
    traces = client.get("/storage/leave", **asked)
    if not wants_json():
        _show(traces)
    if preview:
        return print_json(traces) if wants_json() else None
    confirm(f"Take Dalang out of {traces['project_id']}? This cannot be undone.", yes=yes)
    left = client.post("/storage/leave", **asked)
    kept = f" Kept: {some([each['name'] for each in left['kept']])}." if left["kept"] else ""
    return report(left, f"Dalang has left {left['project_id']}.{kept}")


def _project(client: Client, typed: str | None) -> str:
    """The server also knows one that was removed, by its id or its path."""
    try:
        return projects.chosen_project(client, typed)
    except Unavailable:
        raise
    except DalangError as error:
        if typed and error.code == "project_not_found":
            return typed
        return str(client.get("/repository", path=projects.absolute(typed or "."))["path"])


def _show(traces: Json) -> None:
    going = {"Runs to stop": "live_runs", "Worktrees": "worktrees", "Branches": "branches"}
    say(("To remove", "bold"))
    for label, key in going.items():
        say(f"  {label}: {some(traces[key]) or 'none'}")
    say(f"  Refs under refs/dalang/, with all snapshots: {traces['refs']:,}")
    for heading, key in (("To keep", "kept"), ("Work that will be lost", "discarded")):
        if traces[key]:
            say((heading, "bold"))
        for each in traces[key]:
            say(f"  {each['name']}: {each['why']}")
