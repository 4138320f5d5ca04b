"""`dalang task import` and `dalang task graph`."""

from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path
from typing import BinaryIO

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route
from dalang.cli.options import json_option, project_option, read_text
from dalang.cli.outcomes import standing
from dalang.cli.output import Json, count, print_json, say, state, wants_json

_LARGEST_FILE_MIB = 16
_ACTION_STYLES = {"add": "green", "skip": "dim", "refuse": "red"}


@click.command("import")
@click.argument("file", type=click.File("rb"))
@project_option
@click.option("--preview", is_flag=True, help="Only show what would be added.")
@json_option
def import_tasks(file: BinaryIO, project: str | None, preview: bool) -> None:
    """Add the tasks of a Markdown checklist or plan, or a tracker's CSV or JSON.

    A FILE of `-` is standard input.
    """
    client = Client()
    path = route("projects", projects.chosen_project(client, project), "import")
    content = read_text(file, "The file", _LARGEST_FILE_MIB, "Split it.")
    result = client.post(path, content=content, file=_in_repository(file), preview=preview)
    if wants_json():
        return print_json(result)
    output.table(
        result["rows"],
        {
            result["counted_by"]: lambda row: str(row["line"]),
            "action": lambda row: (row["action"], _ACTION_STYLES[row["action"]]),
            **({} if preview else {"id": lambda row: row["task_id"]}),
            "title": "title",
            "note": _note,
        },
        empty="",
    )
    for note in result["notes"]:
        output.warn(note)
    return say("Nothing was added yet." if preview else f"Added {count(result['added'], 'task')}.")


def _note(row: Json) -> str:
    facts = [
        row["flow"] != "quick" and row["flow"],
        row["priority"] != "medium" and row["priority"],
        row["after"] and f"after {', '.join(row['after'])}",
    ]
    return "; ".join(filter(None, [*facts, row["note"]]))


def _in_repository(file: BinaryIO) -> str | None:
    """A plan leans on the files beside it, which an agent finds by its path."""
    path = Path(file.name).resolve()
    root = next((folder for folder in path.parents if (folder / ".git").exists()), None)
    return str(path.relative_to(root)) if root and path.is_file() else None


@click.command()
@project_option
@click.option("--finished", is_flag=True, help="Also what done and cancelled tasks came after.")
@json_option
def graph(project: str | None, finished: bool) -> None:
    """Show which tasks come after which, in waves that can run side by side."""
    client = Client()
    project_id = projects.chosen_project(client, project)
    found = client.get("/task-graph", project=project_id, finished=finished)
    if wants_json():
        return print_json(found)
    needs: defaultdict[str, list[str]] = defaultdict(list)
    for edge in found["edges"]:
        needs[edge["task_id"]].append(edge["needs_id"])
    waves: dict[str, int] = {}
    for task_id in TopologicalSorter(needs).static_order():
        waves[task_id] = 1 + max((waves[each] for each in needs[task_id]), default=0)
    if found["total_edges"] > len(found["edges"]):
        output.warn(f"These are the oldest {len(found['edges'])} of {found['total_edges']} links.")
    return output.table(
        sorted(found["tasks"], key=lambda task: waves[task["id"]]),
        {
            "wave": lambda task: str(waves[task["id"]]),
            "id": "id",
            "state": lambda task: state(standing(task)),
            "title": "title",
            "after": lambda task: ", ".join(needs[task["id"]]),
        },
        empty="No task comes after another. Say that one does with `--after`.",
    )


COMMANDS = [import_tasks, graph]
