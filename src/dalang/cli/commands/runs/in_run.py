"""`dalang ask` and `dalang phase`: how any program that runs as an agent talks to Dalang."""

import os

import click

from dalang.cli.changes import persistently
from dalang.cli.client import Client
from dalang.cli.options import json_option, text_or_stdin
from dalang.cli.output import print_json, wants_json
from dalang.core.errors import InvalidInput


def _own_client() -> Client:
    if not os.environ.get("DALANG_RUN_DIR"):
        raise InvalidInput(
            "This command is for an agent inside a run, and DALANG_RUN_DIR is not set. To start a "
            "run, use `dalang do`."
        )
    return Client(timeout=None)


@click.command()
@click.argument("text", callback=text_or_stdin)
@click.option("--choice", "choices", metavar="C", multiple=True, help="A suggested answer.")
@json_option
def ask(text: str, choices: tuple[str, ...]) -> None:
    """Ask a person, wait for the answer, and print it.

    It retries for as long as the server is away. If it is killed while the run goes on, the
    answer arrives as a message.
    """
    client = _own_client()
    key = os.urandom(16).hex()  # makes all the retries one question
    question = persistently(lambda: client.post("/run/ask", text=text, choices=choices, key=key))
    if wants_json():
        print_json(question)
    else:
        click.echo(question["answer"])


@click.command()
@click.argument("verdict", type=click.Choice(["done", "skip"], case_sensitive=False))
@click.argument("name", required=False)
@click.option("--title", metavar="T", help="A short title for the task.")
@click.option(
    "--message", "-m", metavar="T", callback=text_or_stdin, help="A commit message for its work."
)
@click.option("--pull-body", metavar="T", callback=text_or_stdin, help="For its pull request.")
@json_option
def phase(verdict: str, name: str | None, **proposal: str | None) -> None:
    """Report a phase of this run's task; by default, the next one."""
    client = _own_client()
    state = "done" if verdict == "done" else "skipped"
    key = os.urandom(16).hex()  # makes all the retries one report
    task = persistently(
        lambda: client.post("/run/phase", state=state, name=name, key=key, **proposal)
    )
    if wants_json():
        print_json(task)
    else:
        click.echo(", ".join(f"{phase['name']}: {phase['state']}" for phase in task["phases"]))
