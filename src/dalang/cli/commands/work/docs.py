"""`dalang docs`."""

import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.options import FREE_TEXT, completing, json_option, project_option
from dalang.cli.output import Json, print_json, printable, report, say, wants_json
from dalang.cli.projects import chosen_project
from dalang.core.errors import Conflict, DalangError, NotFound

_task_option = click.option(
    "--task", metavar="ID", shell_complete=completing("/tasks", "title"), help="Of this task."
)


@click.group()
def docs() -> None:
    """Read and search a project's documents, and check that its index leads to them."""


def _library(client: Client, project: str | None, task: str | None = None) -> str:
    if task:
        return route("tasks", task, "docs")
    return route("projects", chosen_project(client, project), "docs")


@docs.command("list")
@project_option
@_task_option
@json_option
def list_docs(project: str | None, task: str | None) -> None:
    """List a project's documents, or those that a task wrote or cites."""
    client = Client()
    path = _library(client, project, task)
    rows, about = (client.get(path), "relation") if task else (client.get_all(path), "title")
    if wants_json():
        return print_json(rows)
    columns = {"path": lambda row: row["path"], about: lambda row: row[about]}
    return output.table(rows, columns, empty="There are no documents.")


@docs.command(context_settings=FREE_TEXT)
@click.argument("words", nargs=-1, required=True)
@project_option
@json_option
def search(words: tuple[str, ...], project: str | None) -> None:
    """Find the documents that hold all of the words, the best first."""
    client = Client()
    rows = client.get_all(_library(client, project), q=" ".join(words))
    if wants_json():
        return print_json(rows)
    columns = {"path": lambda row: row["path"], "match": lambda row: row["excerpt"] or row["title"]}
    return output.table(rows, columns, empty="No document matches.")


@docs.command(context_settings=FREE_TEXT)
@click.argument("path")
@project_option
@_task_option
@click.option("--pdf", type=click.Path(dir_okay=False, path_type=Path), help="Save it as a PDF.")
@json_option
def show(path: str, project: str | None, task: str | None, pdf: Path | None) -> None:
    """Print a document, given its path from the top of the repository."""
    client = Client()
    address = f"{_library(client, project, task)}/file"
    if pdf:
        size = pdf.write_bytes(client.get(address, path=path, download="pdf"))
        return report({"pdf": str(pdf), "size": size}, f"Saved {pdf}.")
    document = client.get(address, path=path)
    if wants_json():
        return print_json(document)
    if document["text"] is None:
        raise Conflict(f"{path}: {document['notice']}")
    text = document["text"]
    return click.echo(printable(text) if sys.stdout.isatty() else text, nl=False, color=True)


@docs.command()
@click.argument("path", required=False)
@project_option
@click.option("--reset", is_flag=True, help="Look for it in the usual places again.")
@json_option
def index(path: str | None, project: str | None, reset: bool) -> None:
    """Show or set the document that should lead to all the others."""
    client = Client()
    address = f"{_library(client, project)}/index"
    if path or reset:
        found = client.request("PUT", address, body={"path": None if reset else path})
    else:
        found = client.get(address)
    usual = "the first of docs/README.md, internal/docs/README.md and README.md"
    report(found, f"The index is {found['chosen'] or usual}.")


@docs.command()
@project_option
@click.option("--min", "least", type=click.FloatRange(0, 100), help="Fail below this percentage.")
@click.option("--index", "start", metavar="PATH", help="In the current checkout: start from here.")
@json_option
def scan(project: str | None, least: float | None, start: str | None) -> None:
    """Show which documents the index leads to. It changes nothing, and needs no server."""
    if project and start:
        raise click.UsageError("--index is for the current checkout. See `dalang docs index`.")
    client = Client()
    found = client.get(f"{_library(client, project)}/coverage") if project else _scan_here(start)
    if wants_json():
        print_json(found)
    else:
        _describe(found)
    if least is not None and found["percent"] < least:
        raise Conflict(f"Coverage is {found['percent']:g}%, which is below {least:g}%.")


def _scan_here(start: str | None) -> Json:
    from dalang.system.blocking import Repo
    from dalang.system.git_files import inside_path
    from dalang.work.docs import coverage, shelf

    repo = Repo.containing(Path.cwd())
    files = repo.git(*shelf.LISTING).split("\0")[:-1]
    if start and (start := inside_path(start)) not in files:
        raise NotFound(f"{repo.root} has no file {start}.")
    if not start:
        with suppress(DalangError):  # no server, or no project: then there is no setting
            start = (client := Client(timeout=5)).get(f"{_library(client, None)}/index")["chosen"]
    return asdict(coverage.measure(repo.root, files, start, {}))


def _describe(found: Json) -> None:
    for path in found["unlinked"]:
        say(("unlinked  ", "yellow"), path)
    for link in found["broken"]:
        say(("broken    ", "red"), f"{link['path']} → {link['target']}")
    if not found["index"]:
        say("There is no index. Write docs/README.md, or name one with `dalang docs index`.")
    elif not found["linked"]:
        say(f"The index, {found['index']}, does not exist or leads to no document.")
    else:
        share = f"{len(found['linked'])} of {output.count(found['total'], 'document')}"
        say((f"{found['percent']:g}%", "bold"), f": {found['index']} leads to {share}.")
