"""Show a run's question in the terminal, and take the answer without ceasing to listen."""

import os
import sys
import termios
from collections.abc import Iterable, Iterator

import click

from dalang.cli.changes import Changes, persistently
from dalang.cli.client import Client
from dalang.cli.inbox import question_path, remote_inbox
from dalang.cli.output import Json, Span, interactive, say, warn
from dalang.core.errors import DalangError


def can_ask() -> bool:
    """A background job that touched the keyboard would be suspended."""
    try:
        return interactive() and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:
        return False


def of_other_machines(client: Client, project: str | None = None) -> list[Json]:
    inbox = remote_inbox(client, project)
    for each in inbox["unreachable"]:
        warn(f"The questions of {each['machine']} are missing. {each['problem']}")
    return list(inbox["questions"])


def show_question(question: Json, *, stderr: bool = False) -> None:
    """All of it, with the command that answers it."""
    _show([[], *heading_lines(question)], stderr)
    for part in question["parts"]:
        _show(part_lines(question, part), stderr)
    machine = question.get("machine")
    if question["kind"] != "dialog":
        answers = " ".join(["ANSWER"] * len(question["parts"]))
        command = f"dalang question answer {question['id']} {answers}"
        if machine:
            there = f" (on {machine}, which lets this machine only watch)"
            command += f" --machine {machine}" if question["answerable"] else there
        say((command, "dim"), stderr=stderr)
    elif machine:  # for a dialog here, its own text points to the terminal
        say((f"dalang relay attach {machine} {question['run_id']}", "dim"), stderr=stderr)


def ask_inline(client: Client, question: Json, changes: Changes, *, may_skip: bool = False) -> None:
    """Returns once it is answered, here or elsewhere. Raises EOFError on Ctrl-D."""
    path = question_path(question)
    _show([[], *heading_lines(question)], stderr=True)
    while True:
        answers = []
        for part in question["parts"]:
            _show(part_lines(question, part), stderr=True)
            if not (answer := _read_answer(client, question, changes, may_skip)):
                return
            answers.append(answer)
        try:
            client.post(f"{path}/answer", answers=answers)
        except DalangError as error:
            warn(error.message)
            if not _is_open(client, question):
                return
        else:
            return


def _read_answer(client: Client, question: Json, changes: Changes, may_skip: bool) -> str | None:
    keyboard = sys.stdin.fileno()
    # What was typed before the question appeared must not grant a permission.
    termios.tcflush(keyboard, termios.TCIFLUSH)
    while True:
        click.secho("> ", nl=False, err=True, bold=True)
        while changes.wait(keyboard=sys.stdin):
            if not _is_open(client, question):
                termios.tcflush(keyboard, termios.TCIFLUSH)
                return None
        if not (line := os.read(keyboard, 65536)):
            raise EOFError
        if (answer := line.decode(errors="replace").strip()) or may_skip:
            return answer


def _is_open(client: Client, asked: Json) -> bool:
    if asked.get("machine"):  # only a refused answer would tell
        return True
    question = persistently(lambda: client.get(question_path(asked)))
    if question["state"] == "open":
        return True
    outcome = f"Answered elsewhere: {question['answer']}" if question["answer"] else None
    say("\n", (outcome or f"Closed. {question['reason'] or ''}", "dim"), stderr=True)
    return False


def _show(lines: Iterable[list[Span]], stderr: bool) -> None:
    for line in lines:
        say(*line, stderr=stderr)


def heading_lines(question: Json) -> Iterator[list[Span]]:
    wants = {"permission": "asks for permission", "plan": "has a plan"}.get(
        question["kind"], "asks"
    )
    where = f"On {question['machine']}, " if question.get("machine") else ""
    yield [(f"{where}{question['title']} {wants}:", "yellow")]
    if question["state"] == "open" and question["reason"]:
        yield [(question["reason"], "yellow")]


def part_lines(question: Json, part: Json) -> Iterator[list[Span]]:
    is_plan = question["kind"] == "plan"
    if is_plan:
        yield [question["detail"], "\n"]
    yield [(part["text"], "bold")]
    if not is_plan and question["detail"] and question["detail"] not in part["text"]:
        yield [question["detail"]]
    numbered = not any(choice["label"][:1].isdigit() for choice in part["choices"])
    for number, choice in enumerate(part["choices"], 1):
        description = f"  {choice['description']}" if choice["description"] else ""
        bullet = f"  {number}. " if numbered else "  - "
        yield [(bullet, "cyan"), choice["label"], (description, "dim")]
    if is_plan:
        yield [("Answer approve, or say what should change.", "dim")]
    elif part["choices"] and question["kind"] == "question":
        how = "numbers such as 1,2" if part["multiple"] else "a number"
        how = how if numbered else "a choice as it is written"
        yield [(f"Answer with {how}, or in your own words.", "dim")]
