"""Show a run's question in the terminal, and take the answer without ceasing to listen."""

import os
import sys
import termios

import click

from dalang.cli.changes import Changes, persistently
from dalang.cli.client import Client, route
from dalang.cli.output import Json, interactive, say, warn
from dalang.core.errors import DalangError


def can_ask() -> bool:
    """A background job that touched the keyboard would be suspended."""
    try:
        return interactive() and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:
        return False


def show_question(question: Json, *, stderr: bool = False) -> None:
    """All of it, with the command that answers it."""
    _show_heading(question, stderr)
    for part in question["parts"]:
        _show_part(question, part, stderr)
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


def ask_inline(client: Client, question: Json, changes: Changes) -> None:
    """Returns once it is answered, here or elsewhere. Raises EOFError on Ctrl-D."""
    path = route("questions", question["id"])
    _show_heading(question, stderr=True)
    while True:
        answers = []
        for part in question["parts"]:
            _show_part(question, part, stderr=True)
            if (answer := _read_answer(client, path, changes)) is None:
                return
            answers.append(answer)
        try:
            client.post(f"{path}/answer", answers=answers)
        except DalangError as error:
            warn(error.message)
            if not _is_open(client, path):
                return
        else:
            return


def _read_answer(client: Client, path: str, changes: Changes) -> str | None:
    keyboard = sys.stdin.fileno()
    # What was typed before the question appeared must not grant a permission.
    termios.tcflush(keyboard, termios.TCIFLUSH)
    while True:
        click.secho("> ", nl=False, err=True, bold=True)
        while changes.wait(keyboard=sys.stdin):
            if not _is_open(client, path):
                termios.tcflush(keyboard, termios.TCIFLUSH)
                return None
        if not (line := os.read(keyboard, 65536)):
            raise EOFError
        if answer := line.decode(errors="replace").strip():
            return answer


def _is_open(client: Client, path: str) -> bool:
    question = persistently(lambda: client.get(path))
    if question["state"] == "open":
        return True
    outcome = f"Answered elsewhere: {question['answer']}" if question["answer"] else None
    say("\n", (outcome or f"Closed. {question['reason'] or ''}", "dim"), stderr=True)
    return False


def _show_heading(question: Json, stderr: bool) -> None:
    wants = {"permission": "asks for permission", "plan": "has a plan"}.get(
        question["kind"], "asks"
    )
    where = f"On {question['machine']}, " if question.get("machine") else ""
    say("\n", (f"{where}{question['title']} {wants}:", "yellow"), stderr=stderr)
    if question["state"] == "open" and question["reason"]:
        say((question["reason"], "yellow"), stderr=stderr)


def _show_part(question: Json, part: Json, stderr: bool) -> None:
    is_plan = question["kind"] == "plan"
    if is_plan:
        say(question["detail"], "\n", stderr=stderr)
    say((part["text"], "bold"), stderr=stderr)
    if not is_plan and question["detail"] and question["detail"] not in part["text"]:
        say(question["detail"], stderr=stderr)
    numbered = not any(choice["label"][:1].isdigit() for choice in part["choices"])
    for number, choice in enumerate(part["choices"], 1):
        description = f"  {choice['description']}" if choice["description"] else ""
        say(
            (f"  {number}. " if numbered else "  - ", "cyan"),
            choice["label"],
            (description, "dim"),
            stderr=stderr,
        )
    if is_plan:
        say(("Answer approve, or say what should change.", "dim"), stderr=stderr)
    elif part["choices"] and question["kind"] == "question":
        how = "numbers such as 1,2" if part["multiple"] else "a number"
        how = how if numbered else "a choice as it is written"
        say((f"Answer with {how}, or in your own words.", "dim"), stderr=stderr)
