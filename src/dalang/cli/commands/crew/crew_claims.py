"""`dalang crew claim` and `dalang crew owners`: sharing environments and files."""

from typing import Any

import click

from dalang.cli import output
from dalang.cli.crews import Crew, crew_options
from dalang.cli.output import Json, count, print_json, report, say, wants_json
from dalang.core.errors import DalangError

_MOST_NAMED = 20


@click.command()
@click.argument("name")
@click.option("--seconds", type=int, metavar="N", help="It lasts this long.  [default: 600]")
@click.option("--purpose", metavar="T")
@crew_options
def claim(crew: Crew, **fields: Any) -> None:
    """Take a lease on a shared environment. Fails, in line, if another holds it."""
    found = crew.post("/claims", **fields)
    if found["granted"] or wants_json():
        report(found, _held(found))
    if not found["granted"]:
        line = ", ".join(found["waiting"])
        raise DalangError(f"{found['holder']} holds {found['name']}. You are in its line: {line}")


@click.command()
@click.argument("name")
@crew_options
def heartbeat(crew: Crew, name: str) -> None:
    """Renew your lease. Fails if you have lost it."""
    found = crew.post("/claims/heartbeat", name=name)
    report(found, _held(found))


def _held(found: Json) -> str:
    return f"You hold {found['name']} until {output.moment(found['expires_at'])}."


@click.command()
@click.argument("name")
@click.option("--force", is_flag=True, help="Take it from whoever holds it.")
@crew_options
def release(crew: Crew, name: str, force: bool) -> None:
    """Give up a lease, or your place in its line."""
    found = crew.request("POST", "/claims/release", {"name": name}, force=force)
    report(found, f"{found['holder'] or 'Nobody'} holds {found['name']} now.")


@click.command()
@crew_options
def claims(crew: Crew) -> None:
    """List who holds what, and who waits."""
    rows = crew.get("/claims")
    output.listing(
        rows,
        {
            "name": "name",
            "holder": "holder",
            "until": lambda row: output.moment(row["expires_at"]),
            "waiting": lambda row: ", ".join(row["waiting"]),
            "purpose": "purpose",
        },
        empty="Nothing is claimed.",
    )


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@crew_options
def owners(crew: Crew, paths: tuple[str, ...]) -> None:
    """Say who owns these paths, or list all ownership with what is unowned or ambiguous."""
    found = crew.get("/owners", path=paths) if paths else crew.get("/ownership")
    if wants_json():
        return print_json(found)
    if paths:
        return output.details({row["path"]: ", ".join(row["owners"]) or "nobody" for row in found})
    if found["problem"]:
        output.warn(found["problem"])
    output.table(
        found["owners"],
        {
            "owner": lambda row: row["prefix"] + ("" if row["in_crew"] else " (not in the crew)"),
            "files": lambda row: str(row["files"]),
            "globs": lambda row: ", ".join(row["globs"]),
        },
        empty="The base branch has no .dalang/ownership.yaml.",
    )
    tied = [f"{row['path']} ({' or '.join(row['owners'])})" for row in found["ambiguous"]]
    for kind, names in (("unowned", found["unowned"]), ("ambiguous", tied)):
        if total := found[f"{kind}_count"]:
            more = ", …" if total > _MOST_NAMED else ""
            say((count(total, f"{kind} file"), "bold"), f": {', '.join(names[:_MOST_NAMED])}{more}")
    return None


@click.command()
@click.argument("prefix")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@crew_options
def approve(crew: Crew, prefix: str, paths: tuple[str, ...]) -> None:
    """Let a specialist change another's files, until its branch lands."""
    given = crew.post("/approvals", prefix=prefix, paths=paths)
    report(given, f"It may change: {', '.join(each['glob'] for each in given)}")


COMMANDS = [claim, heartbeat, release, claims, owners, approve]
