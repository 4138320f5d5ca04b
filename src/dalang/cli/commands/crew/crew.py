"""`dalang crew`: the specialists themselves."""

import os
from typing import Any

import click

from dalang.cli import choices, output
from dalang.cli.changes import persistently
from dalang.cli.client import Client, route
from dalang.cli.commands.crew import crew_claims, crew_mail, crew_setup
from dalang.cli.consent import agree_to_unverified
from dalang.cli.crews import Crew, crew_options, new_key
from dalang.cli.options import (
    agent_option,
    confirm,
    json_option,
    task_argument,
    text_or_stdin,
    yes_option,
)
from dalang.cli.output import Json, count, print_json, report, say, state, wants_json
from dalang.cli.shells import offer_shell
from dalang.core.errors import DalangError

prefix_argument = click.argument("prefix", envvar="DALANG_SPECIALIST")


@click.group(commands=[*crew_setup.COMMANDS, *crew_mail.COMMANDS, *crew_claims.COMMANDS])
def crew() -> None:
    """Keep specialists who each own a part of a system.

    Inside a specialist's run these act as that specialist, and a PREFIX that is left out is its
    own.
    """


@crew.command()
@click.argument("prefix")
@click.option("--role", metavar="T", help="What it owns, in a sentence.")
@click.option("--brief", metavar="T", callback=text_or_stdin, help="Its first work; - reads stdin.")
@click.option("--parent", metavar="PREFIX", help="[default: overview-]")
@agent_option
@choices.model_options
@crew_options
def spawn(crew: Crew, **fields: Any) -> None:
    """Add a specialist, such as api-, and start it."""
    fields["project"] = crew.project or crew.named
    offer_shell(Client())
    found = crew.post("/specialists", key=new_key(), **fields)
    watch = f" Watch it: dalang run attach {found['run_id']}" if found["state"] == "live" else ""
    report(found, f"{found['prefix']} is starting.{watch}")


@crew.command("list")
@click.option("--project", metavar="P", help="[default: the current folder's, or else all]")
@json_option
def list_crew(project: str | None) -> None:
    """List the crew as a tree."""
    try:
        crews = [Crew(project).get("")]
    except DalangError as error:
        if project or error.code != "invalid_input":
            raise
        crews = Client().get("/crews")
    rows = [each for found in crews for each in found["specialists"]]
    if wants_json():
        return print_json(rows)
    depths: dict[str | None, int] = {None: -1}

    def indented(row: Json) -> str:
        depths[row["prefix"]] = depths[row["parent"]] + 1
        return "  " * depths[row["prefix"]] + str(row["prefix"])

    mixed = len({row["project_id"] for row in rows}) > 1
    return output.table(
        rows,
        {
            "prefix": indented,
            **({"project": lambda row: row["project_id"]} if mixed else {}),
            "state": lambda row: state(_standing(row)),
            "agent": "agent",
            "unread": lambda row: str(row["unread"] or ""),
            "role": "role",
        },
        empty="There is no crew. Found one: dalang crew init",
    )


def _standing(found: Json) -> str:
    if found["wrapping_up"]:
        return "wrapping up"
    is_telling = found["state"] == "live" or found["status"] == "failed"
    return str(found["status" if is_telling else "state"])


@crew.command()
@prefix_argument
@crew_options
def show(crew: Crew, prefix: str) -> None:
    """Show a specialist."""
    found = crew.get(route("specialists", prefix))
    if wants_json():
        return print_json(found)
    plain = ("role", "parent", "color", "agent", "branch", "worktree", "note")
    return output.details(
        {
            "Specialist": (f"{found['prefix']} in {found['project_id']}", "bold"),
            "State": state(_standing(found)),
            **{name.capitalize(): found[name] for name in plain},
            "Run": found["run_id"],
            "Its task": found["task_id"],
            "Was given": ", ".join(found["assigned"]),
            "Unread": count(found["unread"], "mail") if found["unread"] else None,
            "Not its own": ", ".join(found["trespasses"]),
        }
    )


@crew.command("set")
@prefix_argument
@click.option("--role", metavar="T", help="It is told at its next start.")
@click.option("--color", metavar="#RRGGBB")
@crew_options
def change(crew: Crew, prefix: str, **fields: Any) -> None:
    """Change a specialist's role or colour."""
    found = crew.request("PATCH", route("specialists", prefix), fields)
    report(found, f"Changed {found['prefix']}")


@crew.command()
@prefix_argument
@crew_options
def context(crew: Crew, prefix: str) -> None:
    """Print a specialist's context document."""
    found = crew.get(route("specialists", prefix, "context"))
    report(found, (found["text"] or "It has not written one yet.").rstrip())


@crew.command()
@prefix_argument
@crew_options
def dehydrate(crew: Crew, prefix: str) -> None:
    """Have a specialist write its context document, then end its process."""
    found = _outcome(crew, crew.post(route("specialists", prefix, "dehydrate")))
    after = "Mail that was waiting woke it." if found["state"] == "live" else "Mail wakes it."
    report(found, f"{found['prefix']} is {found['state']}. {after}")


@crew.command()
@click.argument("prefix")
@crew_options
def rehydrate(crew: Crew, prefix: str) -> None:
    """Start a specialist again, from its context document."""
    found = crew.post(route("specialists", prefix, "rehydrate"))
    report(found, f"{found['prefix']} is starting.")


@crew.command("wrap-up")
@prefix_argument
@click.option("--unfinished", metavar="ID", multiple=True, help="A given task that is not done.")
@yes_option
@crew_options
def wrap_up(crew: Crew, prefix: str, unfinished: tuple[str, ...], yes: bool) -> None:
    """Test and land a specialist's branch. Waits, and fails if that is refused."""
    if crew.project:  # an agent's own wrap-up never lands unverified
        project_id = crew.get(route("specialists", prefix))["project_id"]
        agree_to_unverified(crew.client, project_id, yes=yes)
    found = _outcome(
        crew, crew.post(route("specialists", prefix, "wrap-up"), unfinished=unfinished)
    )
    if found["wrapping_up"]:
        return report(found, "It lands when this turn ends.")
    if wants_json():
        print_json(found)
    if found["note"]:
        raise DalangError(f"The work of {found['prefix']} did not land. {found['note']}")
    return None if wants_json() else say(f"The work of {found['prefix']} has landed.")


def _outcome(crew: Crew, found: Json) -> Json:
    """An agent CLI cannot wait for what only happens when its own turn ends."""
    is_own = found["prefix"] == os.environ.get("DALANG_SPECIALIST")
    path, told = route("specialists", found["prefix"], "outcome"), None
    while (found["wrapping_up"] or found["dehydrating"]) and not (is_own and found["has_turns"]):
        found = persistently(lambda: crew.get(path, wait=5))
        if found["wrapping_up"] and found["note"] not in (None, told):
            say(told := found["note"], stderr=True)
    return found


@crew.command()
@task_argument
@click.argument("prefix", required=False)
@json_option
def assign(task_id: str, prefix: str | None) -> None:
    """Give a task to a specialist: by default, the owner of the paths that it names."""
    task = Client().post("/crew/assignments", task_id=task_id, prefix=prefix)
    report(task, f"Task {task['id']} is with {task['specialist']}")


@crew.command()
@click.argument("prefix")
@yes_option
@crew_options
def dismiss(crew: Crew, prefix: str, yes: bool) -> None:
    """Take a specialist out of the crew. Its branch and its document are kept."""
    path = route("specialists", prefix)
    if crew.get(path)["branch"]:
        confirm(f"The work of {prefix} has not landed. Dismiss it all the same?", yes=yes)
    found = crew.request("DELETE", path)
    report(found, f"Dismissed {found['prefix']}")
