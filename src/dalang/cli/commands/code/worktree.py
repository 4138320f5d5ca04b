"""`dalang worktree`."""

import click

from dalang.cli import output
from dalang.cli.client import Client
from dalang.cli.commands.code.branch import show_result
from dalang.cli.options import confirm, json_option, project_option, yes_option
from dalang.cli.output import Json, count, print_json, report, say, wants_json
from dalang.cli.projects import absolute, project_route
from dalang.core.errors import Conflict, InvalidInput

_SLOW_DISK_SECONDS = 3600


@click.group()
def worktree() -> None:
    """See a project's worktrees, and delete them safely."""


@worktree.command("list")
@project_option
@json_option
def list_worktrees(project: str | None) -> None:
    """List worktrees, with their uncommitted files and the commits that only they have."""
    client = Client(timeout=_SLOW_DISK_SECONDS)
    rows = _with_stats(client, project_route(client, project, "worktrees"))
    output.listing(
        rows,
        {
            "id": "id",
            "kind": lambda row: ("orphan", "yellow") if row["orphan"] else row["kind"],
            "branch": "branch",
            "changed": lambda row: _number(row.get("changed_files")),
            "own commits": lambda row: _number(row.get("commits_at_risk")),
            "title or path": lambda row: row["title"] or row["path"],
        },
        empty="No worktrees.",
    )


@worktree.command()
@click.argument("targets", metavar="[ID|PATH]...", nargs=-1)
@click.option("--orphans", is_flag=True, help="Every orphan of the project.")
@click.option("--delete-branch", is_flag=True, help="Their branches too, unless locked.")
@project_option
@yes_option
@json_option
def delete(
    targets: tuple[str, ...],
    orphans: bool,
    delete_branch: bool,
    project: str | None,
    yes: bool,
) -> None:
    """Stop their runs, keep a snapshot or an archive of each, and move them to the trash."""
    if not (targets or orphans):
        raise InvalidInput("Name worktrees, or use --orphans.")
    client = Client(timeout=_SLOW_DISK_SECONDS)
    path = project_route(client, project, "worktrees")
    rows = _with_stats(client, path)
    paths = [_path_of(rows, typed) for typed in targets]
    paths += [row["path"] for row in rows if orphans and row["orphan"]]
    if not paths:
        return report([], "There is no orphan.")
    risks = {row["path"]: " ".join(_warnings(row)) for row in rows}
    listed = "".join(f"{each}  {risks.get(each, '')}".strip() + "\n" for each in paths)
    confirm(f"{listed}Delete {count(len(paths), 'worktree')}?", yes=yes)
    results = client.post(f"{path}/delete", paths=paths, delete_branch=delete_branch)
    if wants_json():
        print_json(results)
    else:
        for result in (each for each in results if each["removed"]):
            say(
                f"Deleted {result['path']}",
                f"; it is in {result['archive']}" if result["archive"] else "",
            )
            if result["branch"]:
                show_result(result["branch"])
    if problems := [f"{each['path']}: {each['problem']}" for each in results if each["problem"]]:
        raise Conflict("\n".join(problems))
    return None


def _with_stats(client: Client, path: str) -> list[Json]:
    stats = {each["path"]: each for each in client.get(f"{path}/stats")}
    return [row | stats.get(row["path"], {}) for row in client.get(path)]


def _path_of(rows: list[Json], typed: str) -> str:
    named = [row["path"] for row in rows if typed and (row["id"] or "").startswith(typed.lower())]
    if len(named) > 1:
        raise Conflict(f"More than one worktree starts with {typed!r}. Type more of the id.")
    return str(named[0]) if named else absolute(typed)


def _warnings(row: Json) -> list[str]:
    changed = row.get("changed_files")
    dirty = [f"It has {count(changed, 'uncommitted file')}."] if changed else []
    return [*row["warnings"], *dirty]


def _number(value: int | None) -> str:
    return "unknown" if value is None else str(value)
