"""The options that say what a task builds on."""

import click

from dalang.cli import projects
from dalang.cli.client import Client
from dalang.cli.options import completing, together
from dalang.cli.output import Json, interactive, printable, warn
from dalang.system.blocking import Repo

_NAMES = ("base_branch", "stacked_on", "branch", "pull")
base_options = together(
    click.option(
        "--base-branch", metavar="B", help="Start from this branch or origin/B, and land on it."
    ),
    click.option(
        "--on",
        "stacked_on",
        metavar="ID",
        shell_complete=completing("/tasks", "title"),
        help="Stack it on this task's unlanded work.",
    ),
    click.option("--branch", metavar="B", help="Work directly on this branch or origin/B."),
    click.option(
        "--pr", "pull", type=click.IntRange(min=1), metavar="N", help="Work on this pull request."
    ),
)


def take_base(client: Client, project_id: str, fields: Json) -> Json:
    """Removes what `base_options` gave from a command's fields, and returns it for the API."""
    given = {name: value for name in _NAMES if (value := fields.pop(name)) is not None}
    if len(given) > 1:
        raise click.UsageError("Give only one of --base-branch, --on, --branch and --pr.")
    if number := given.get("pull"):
        return {"branch": client.get("/pulls/branch", project=project_id, number=number)["branch"]}
    return {name: value or None for name, value in given.items()}


def ask_for_base(client: Client, project: Json, *, yes: bool) -> Json:
    """On a feature branch, either base may be meant."""
    checkout, usual = projects.current_checkout(), project["target_branch"]
    here = checkout and Repo(checkout).attempt("symbolic-ref", "--quiet", "--short", "HEAD")
    if not (here and usual) or here == usual or not projects.is_checkout_of(client, project["id"]):
        return {}
    if yes or not interactive():
        warn(f"You are on {here}, but it starts from {usual}. For yours: --base-branch {here}")
        return {}
    question = f"You are on {here}. Start from it and land on it, and not {usual}?"
    return {"base_branch": here} if click.confirm(printable(question), err=True) else {}


def tell_of_base(task: Json) -> None:
    if note := task.get("base_note"):
        warn(note)
