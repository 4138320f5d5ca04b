"""`dalang prompt`."""

from pathlib import Path

import click

from dalang.cli import output, projects
from dalang.cli.client import Client, route
from dalang.cli.options import completing, json_option, project_option
from dalang.cli.output import Json, Span, print_json, report, wants_json
from dalang.core.errors import Conflict, NotFound

name_argument = click.argument(
    "name", shell_complete=completing("/prompts", "description", value="name")
)


@click.group()
def prompt() -> None:
    """Read the templates of what agents are told, and override them for a project."""


@prompt.command("list")
@project_option
@json_option
def list_prompts(project: str | None) -> None:
    """List the templates, and which of them the project overrides."""
    rows = projects.list_in_project(Client(), "/prompts", project, everywhere=False)
    if wants_json():
        return print_json(rows)
    columns = {"name": lambda row: row["name"], "from": _origin}
    output.table(rows, columns | {"use": lambda row: row["description"]}, empty="No templates.")
    for problem in filter(None, (row["problem"] for row in rows)):
        output.warn(problem)
    return None


@prompt.command()
@name_argument
@project_option
@click.option("--shipped", is_flag=True, help="Dalang's own, even where the project overrides it.")
@json_option
def show(name: str, project: str | None, shipped: bool) -> None:
    """Print a template. `dalang run prompt` prints what a run was really told."""
    found = _named(name, projects.list_in_project(Client(), "/prompts", project, everywhere=False))
    if wants_json():
        return print_json(found)
    own = None if shipped else found["override"]
    return click.echo(output.printable(found["shipped"] if own is None else own), nl=False)


@prompt.command()
@name_argument
@project_option
@json_option
def copy(name: str, project: str | None) -> None:
    """Copy a template into the project's checkout, to edit and commit."""
    client = Client()
    place = client.get(route("projects", projects.chosen_project(client, project)))
    found = _named(name, client.get("/prompts"))
    file = Path(place["path"], found["path"])
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with file.open("x", encoding="utf-8") as new:
            new.write(found["shipped"])
    except FileExistsError:
        raise Conflict(f"{file} is there already. Edit it, or remove it first.") from None
    hint = "It applies once it is committed on the base branch."
    report(found | {"file": str(file)}, f"Wrote {file}. {hint}")


def _named(name: str, rows: list[Json]) -> Json:
    for row in rows:
        if row["name"] == name.removesuffix(".md") and row["shipped"] is not None:
            return row
    raise NotFound(f"There is no template {name!r}. See `dalang prompt list`.")


def _origin(row: Json) -> Span:
    if row["problem"]:
        return ("broken", "red")
    return ("dalang", "dim") if row["override"] is None else ("project", "green")
