"""`dalang audit`."""

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.commands.code.job import report_added, start_option
from dalang.cli.options import agent_option, json_option, task_argument, text_or_stdin
from dalang.cli.outcomes import standing
from dalang.cli.output import Json, print_json, wants_json
from dalang.cli.shells import offer_shell


@click.group()
def audit() -> None:
    """Decide what follows from an audit's report."""


@audit.command()
@task_argument
@json_option
def show(task_id: str) -> None:
    """Show its advice, and what has followed from it."""
    _show(Client().get(route("tasks", task_id, "escalation")))


@audit.command()
@task_argument
@click.argument("target", type=click.Choice(["bug", "feature", "prd", "none"], False))
@click.option("--title", metavar="T", help="This and the next two replace the report's own.")
@click.option("--body", "context", metavar="T", callback=text_or_stdin, help="- reads stdin.")
@click.option("--severity", metavar="S", help="For a bug: minor, major or critical.")
@agent_option
@start_option
@json_option
def escalate(task_id: str, **fields: object) -> None:
    """Add a follow-up that begins from the report, or decide that none is needed."""
    path = route("tasks", task_id, "escalation")
    offer_shell(client := Client())
    _show(client.post(path, **fields))


@audit.command()
@task_argument
@agent_option
@start_option
@json_option
def clean(task_id: str, **fields: object) -> None:
    """Add a task that records its findings, and removes the report and the links to it."""
    path = route("tasks", task_id, "escalation", "clean-up")
    offer_shell(client := Client())
    report_added(client.post(path, **fields))


def _show(found: Json) -> None:
    if wants_json():
        return print_json(found)
    advice, clean_up = found["advice"], found["clean_up"]
    return output.details(
        {
            "Report": found["report"] + ("" if found["has_report"] else " (not written)"),
            "Advice": f"{advice['target']}. {advice['reason']}" if advice else "It gives none.",
            "Or else": advice and ", ".join(advice["alternatives"]),
            "Decided by": found["decided_by"],
            "Follow-ups": "\n".join(map(_line, found["follow_ups"])),
            "Clean-up": _line(clean_up) if clean_up else found["kept_because"] or "It is due.",
        }
    )


def _line(task: Json) -> str:
    return f"{task['id']}  {task['flow']}, {standing(task)}: {task['title']}"
