"""Options and argument types that several commands share."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from dalang.cli.output import Json, interactive, note_json, printable
from dalang.core.errors import DalangError, Forbidden, InvalidInput, TooLarge

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_MIB = 1024 * 1024
#: For a command whose text may begin with a dash.
FREE_TEXT = {"ignore_unknown_options": True}
Completer = Callable[[click.Context, click.Parameter, str], list["CompletionItem"]]
Option = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*options: Option) -> Option:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def read_text(source: BinaryIO, name: str, most_mib: int, remedy: str) -> str:
    content = source.read(most_mib * _MIB + 1)
    if len(content) > most_mib * _MIB:
        raise TooLarge(f"{name} is too large: the limit is {most_mib} MiB. {remedy}")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInput(f"{name} is not UTF-8 text. Convert it to UTF-8.") from None


def read_stdin() -> str:
    """Standard input, without the newline that `echo` ends it with."""
    remedy = "Shorten the text, or put it in a file in the repository and name that file."
    text = read_text(sys.stdin.buffer, "Standard input", 1, remedy)
    return text.removesuffix("\n").removesuffix("\r")


def text_or_stdin(context: click.Context, _: click.Parameter, value: str | None) -> str | None:
    return read_stdin() if value == "-" and not context.resilient_parsing else value


def completing(path: str, label: str, *, value: str = "id") -> Completer:
    """Complete from one of the API's lists. With no server, there is simply nothing to offer."""

    def complete(_: click.Context, __: click.Parameter, typed: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        from dalang.cli.client import Client

        try:
            rows = Client(timeout=2).get(path, limit=200)
        except DalangError:
            return []
        return [
            CompletionItem(row[value], help=" ".join(printable(str(row[label])).split())[:60])
            for row in rows
            if row[value].startswith(typed)
        ]

    return complete


def refuse_inside_run() -> None:
    """For commands that work on the home itself, where no token is checked."""
    if os.environ.get("DALANG_RUN_DIR"):
        raise Forbidden("Inside a run, `dalang` reaches only that run's own business.")


def confirm(question: str, *, yes: bool) -> None:
    """Go on only with consent. A script gives it with --yes."""
    if yes:
        return
    if not interactive():
        raise InvalidInput(f"{question} There is no terminal to ask on; add --yes to agree.")
    if not click.confirm(printable(question), err=True):
        raise click.Abort


def confirming(attempt: Callable[[bool], Json], yes: bool) -> Json:
    """The server says when a step needs a second thought."""
    try:
        return attempt(yes)
    except DalangError as error:
        if error.code != "confirmation_needed":
            raise
        confirm(error.message, yes=False)
        return attempt(True)


complete_project = completing("/projects", "path", value="name")

json_option = click.option(
    "--json", is_flag=True, expose_value=False, callback=note_json, help="Print JSON, for scripts."
)
yes_option = click.option("--yes", "-y", is_flag=True, help="Agree without being asked.")
project_option = click.option(
    "--project",
    metavar="P",
    shell_complete=complete_project,
    help="An id, name or path.  [default: the current folder's]",
)
agent_option = click.option(
    "--agent",
    metavar="A",
    shell_complete=completing("/agents", "kind", value="name"),
    help="claude, codex, or an agent from config.toml.",
)
task_argument = click.argument(
    "task_id", metavar="ID", shell_complete=completing("/tasks", "title")
)
run_argument = click.argument("run_id", metavar="ID", shell_complete=completing("/runs", "status"))
all_option = click.option(
    "--all", "everywhere", is_flag=True, help="Every project, not only the current folder's."
)
