"""`dalang branch`."""

import click

from dalang.cli import output
from dalang.cli.client import Client
from dalang.cli.options import confirm, json_option, project_option, yes_option
from dalang.cli.output import Json, print_json, report, say, wants_json
from dalang.cli.projects import project_route
from dalang.core.errors import Conflict

_AT_ONCE = 1000
_base_option = click.option(
    "--base", metavar="B", help="What they are merged into.  [default: main, master, current]"
)


@click.group()
def branch() -> None:
    """Clean up merged branches."""


@branch.command("list")
@_base_option
@click.option("--unmerged", is_flag=True, help="Also those that are not merged.")
@project_option
@json_option
def list_branches(base: str | None, unmerged: bool, project: str | None) -> None:
    """List merged branches, with what locks each."""
    client = Client()
    found = client.get(project_route(client, project, "branches"), base=base, unmerged=unmerged)
    output.listing(
        found["branches"],
        {
            "branch": "name",
            "local": lambda row: _side(row["local"]),
            "origin": lambda row: _side(row["remote"]),
            "last commit": lambda row: output.ago(row["time"]),
            "locks": lambda row: ", ".join(row["locks"]),
        },
        empty="No branches.",
    )


@branch.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@_base_option
@click.option(
    "--scope", type=click.Choice(["local", "remote", "both"]), default="local", show_default=True
)
@project_option
@yes_option
@json_option
def clean(
    names: tuple[str, ...],
    base: str | None,
    scope: str,
    project: str | None,
    yes: bool,
) -> None:
    """Delete the named branches if they are merged; with no name, all that are."""
    client, sides = Client(timeout=600), ("local", "remote") if scope == "both" else (scope,)
    path = project_route(client, project, "branches")
    chosen = list(names) or [
        row["name"]
        for row in client.get(path, base=base)["branches"]
        if not row["locks"] and any(row[side] and row[side]["merged"] for side in sides)
    ]
    if not chosen:
        return report([], "No merged branch is free to go.")
    where = {"local": "here", "remote": "on origin", "both": "here and on origin"}[scope]
    confirm(f"Delete {', '.join(chosen)} {where}?", yes=yes)
    results: list[Json] = []
    for at in range(0, len(chosen), _AT_ONCE):
        results += client.post(
            f"{path}/clean", names=chosen[at : at + _AT_ONCE], scope=scope, base=base
        )
    if wants_json():
        print_json(results)
    else:
        for result in results:
            show_result(result)
    if kept := [result["name"] for result in results if not result["deleted"]]:
        raise Conflict(f"Not deleted: {', '.join(kept)}.")
    return None


@branch.command()
@click.argument("name")
@project_option
@json_option
def delete(name: str, project: str | None) -> None:
    """Delete one local branch. If it is not merged, a copy is kept."""
    client = Client()
    result = client.delete(project_route(client, project, "branches"), name=name)
    return print_json(result) if wants_json() else show_result(result)


def show_result(result: Json) -> None:
    done = f"deleted ({', '.join(result['deleted'])}). " if result["deleted"] else "kept. "
    copy = f"Its commits are at {result['copy_ref']}" if result["copy_ref"] else ""
    say(f"{result['name']}: {done}{copy}", (result["problem"] or "", "yellow"))


def _side(side: Json | None) -> output.Span | None:
    if side is None:
        return None
    return ("merged", "green") if side["merged"] else "not merged"
