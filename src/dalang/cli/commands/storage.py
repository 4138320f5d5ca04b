"""`dalang storage`."""

import click

from dalang.cli import output, projects
from dalang.cli.client import Client
from dalang.cli.options import json_option
from dalang.cli.output import Json, count, print_json, report, say, size

_SLOW_DISK_SECONDS = 3600


@click.group()
def storage() -> None:
    """See what takes disk space, and free it safely."""


@storage.command()
@json_option
def show(as_json: bool) -> None:
    """List worktrees and orphaned folders, with their size."""
    found = Client(timeout=_SLOW_DISK_SECONDS).get("/storage")
    if as_json:
        return print_json(found)
    output.table(
        found["worktrees"],
        {
            "task": lambda row: row["task_id"],
            "size": lambda row: size(row["bytes"]),
            "title": lambda row: row["title"],
            "clean-up": _fate,
        },
        empty="No worktrees.",
    )
    if found["orphans"]:
        say("\nNo task owns these. Only `dalang storage archive PATH` removes one:")
        for orphan in found["orphans"]:
            say(f"  {size(orphan['bytes']):>9}  {orphan['path']}")
    say()
    return output.details({part: size(total) for part, total in found["totals"].items()})


@storage.command()
@json_option
def clean(as_json: bool) -> None:
    """Remove the worktrees that are safe to remove, each after a snapshot."""
    done = Client(timeout=_SLOW_DISK_SECONDS).post("/storage/clean")
    thinned = count(done["thinned_snapshots"], "old snapshot")
    report(
        done, as_json, f"Removing {count(len(done['removing']), 'worktree')}; thinned {thinned}."
    )


@storage.command()
@click.argument("path", type=click.Path())
@json_option
def archive(path: str, as_json: bool) -> None:
    """Pack an orphaned or kept folder into an archive, then remove it."""
    done = Client(timeout=_SLOW_DISK_SECONDS).post("/storage/archive", path=projects.absolute(path))
    report(done, as_json, f"Removed {done['path']}. All of it is in {done['archive']}")


def _fate(worktree: Json) -> output.Span:
    if worktree["removing"] or worktree["removable"]:
        return ("going now" if worktree["removing"] else "would go", "green")
    remedy = f" dalang storage archive {worktree['path']}" if worktree["can_archive"] else ""
    return f"{worktree['note'] or 'stays'}{remedy}"
