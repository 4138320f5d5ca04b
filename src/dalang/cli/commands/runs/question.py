"""`dalang question`."""

from contextlib import suppress

import click

from dalang.cli import projects
from dalang.cli.client import Client
from dalang.cli.inbox import question_path
from dalang.cli.options import (
    FREE_TEXT,
    all_option,
    completing,
    json_option,
    project_option,
    read_stdin,
)
from dalang.cli.output import Json, print_json, report, say, wants_json
from dalang.cli.question_prompt import of_other_machines, show_question
from dalang.core.errors import DalangError


@click.group()
def question() -> None:
    """See and answer what agents ask."""


@question.command("list")
@project_option
@all_option
@json_option
def list_questions(project: str | None, everywhere: bool) -> None:
    """Show the open questions, oldest first, with those of machines that have given a grant."""
    client = Client()

    def read(chosen: str | None) -> list[Json]:
        own = [row | {"machine": None} for row in client.get_all("/questions", project=chosen)]
        others = of_other_machines(client, chosen)
        return sorted(own + others, key=lambda row: row["created_at"]) if others else own

    rows = projects.in_project(client, project, everywhere, read)
    if wants_json():
        print_json(rows)
        return
    for row in rows:
        show_question(row)
    if not rows:
        say(("No open questions.", "dim"))


@question.command(context_settings=FREE_TEXT)
@click.argument("question_id", metavar="ID", shell_complete=completing("/questions", "text"))
@click.argument("text", nargs=-1, required=True)
@click.option("--machine", metavar="M", help="Where it was asked.  [default: wherever it is open]")
@json_option
def answer(question_id: str, text: tuple[str, ...], machine: str | None) -> None:
    """Answer with a choice's number or label, or in your own words.

    Give one TEXT for each part of the question; `-` reads standard input. For a permission, answer
    allow, always, or deny and a reason. For a plan, answer approve, or say what should change.
    """
    answers = [read_stdin() if part == "-" else part for part in text]
    client = Client()

    def answer_on(where: str | None) -> Json:
        path = question_path({"id": question_id, "machine": where}) + "/answer"
        return dict(client.post(path, answers=answers), machine=where)

    try:
        answered = answer_on(machine)
    except DalangError as error:
        if machine or error.code != "question_not_found":
            raise
        others = []
        with suppress(DalangError):  # a token may answer without being able to read
            others = of_other_machines(client)
        found = [row["machine"] for row in others if row["id"].startswith(question_id.lower())]
        if len(found) != 1:
            raise
        answered = answer_on(found[0])
    report(answered, f"Answered: {answered['answer']}")
