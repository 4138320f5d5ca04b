"""`dalang question`."""

import click

from dalang.cli import projects
from dalang.cli.client import Client, route
from dalang.cli.options import (
    FREE_TEXT,
    all_option,
    completing,
    json_option,
    project_option,
    read_stdin,
)
from dalang.cli.output import print_json, report, say


@click.group()
def question() -> None:
    """See and answer what agents ask."""


@question.command("list")
@project_option
@all_option
@json_option
def list_questions(project: str | None, everywhere: bool, as_json: bool) -> None:
    """Show the open questions, oldest first."""
    rows = projects.list_in_project(Client(), "/questions", project, everywhere)
    if as_json:
        print_json(rows)
        return
    from dalang.cli.asking import show_question

    for row in rows:
        show_question(row)
    if not rows:
        say(("No open questions.", "dim"))


@question.command(context_settings=FREE_TEXT)
@click.argument("question_id", metavar="ID", shell_complete=completing("/questions", "text"))
@click.argument("text", nargs=-1, required=True)
@json_option
def answer(question_id: str, text: tuple[str, ...], as_json: bool) -> None:
    """Answer with a choice's number or label, or in your own words.

    Give one TEXT for each part of the question; `-` reads standard input. For a permission, answer
    allow, always, or deny and a reason.
    """
    answers = [read_stdin() if part == "-" else part for part in text]
    answered = Client().post(route("questions", question_id, "answer"), answers=answers)
    report(answered, as_json, f"Answered: {answered['answer']}")
