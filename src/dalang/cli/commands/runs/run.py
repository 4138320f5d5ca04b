"""`dalang run`."""

import sys

import click

from dalang.cli import output, projects
from dalang.cli.choices import model_options
from dalang.cli.client import Client, find_address, route
from dalang.cli.options import (
    FREE_TEXT,
    agent_option,
    all_option,
    json_option,
    project_option,
    run_argument,
    text_or_stdin,
)
from dalang.cli.output import Json, print_json, report, say, state, wants_json
from dalang.cli.shells import offer_shell
from dalang.core.errors import InvalidInput

_CONTINUITY = {"conversation": "in the same conversation", "checkpoint": "from the checkpoint"}


@click.group()
def run() -> None:
    """Watch, message, pause and stop agents at work. An ID is a run's, or its task's."""


@run.command("list")
@project_option
@all_option
@click.option("--live", is_flag=True, help="Only those that have a process.")
@json_option
def list_runs(project: str | None, everywhere: bool, live: bool) -> None:
    """List runs, newest first."""
    rows = projects.list_in_project(Client(), "/runs", project, everywhere, live=live)
    output.listing(
        rows,
        {
            "id": "id",
            "status": lambda row: state(row["status"]),
            "since": lambda row: output.ago(row["status_since"]),
            "agent": "agent",
            "title": "title",
        },
        empty='No runs. `dalang do "..."` starts one.',
    )


@run.command()
@run_argument
@json_option
def show(run_id: str) -> None:
    """Show a run."""
    found = Client().get(route("runs", run_id))
    output.record(
        found,
        {
            "Run": (f"{found['title']} ({found['id']})", "bold"),
            "Status": state(found["status"]),
            "Since": output.ago(found["status_since"]),
            "Detail": found["detail"],
            "Exit code": None if found["exit_code"] is None else str(found["exit_code"]),
            "Project": found["project_id"],
            "Task": found["task_id"],
            "Agent": found["agent"],
            "Model": ", ".join(filter(None, (found["model"], found["effort"]))),
            "Login": found["login"],
            "Permissions": found["permission_note"] or found["permission_mode"],
            "Conversation": found["conversation_id"],
            "Resumed": found["continuity_note"] or _CONTINUITY.get(found["continuity"]),
            "Last words": found["last_message"],
        },
    )


@run.command()
@run_argument
@json_option
def attach(run_id: str) -> None:
    """Join a run's terminal. Ctrl-] detaches, and the run goes on."""
    from dalang.cli import attach as terminal

    client = Client()
    found = client.get(route("runs", run_id))
    if not (output.interactive() and sys.stdout.isatty()):
        raise InvalidInput(f"Attaching needs a terminal. Try `dalang run log {found['id']}`.")
    say((f"Attaching to {found['id']}. {terminal.DETACH_KEY} detaches.", "dim"))
    reason = terminal.attach(find_address(client.home), route("runs", found["id"], "terminal"))
    report(found, reason or "Detached. The run goes on.")


@run.command()
@run_argument
@click.option("--follow", "-f", is_flag=True, help="Go on printing until the run has ended.")
@click.option("--full", is_flag=True, help="Also every output and diff, and what subagents did.")
@json_option
def conversation(run_id: str, follow: bool, full: bool) -> None:
    """Print what the agent was told, what it said and what it did."""
    from dalang.cli.conversation import Conversation

    client = Client()
    talk = Conversation(client, client.get(route("runs", run_id)), full=full)
    if wants_json() and not follow:
        return print_json(talk.read())
    for item in talk.follow() if follow else talk.read():
        talk.show(item)
    return None


@run.command()
@run_argument
@click.option("--launch", metavar="ID", help="An earlier process, from `dalang run history`.")
@json_option
def log(run_id: str, launch: str | None) -> None:
    """Print what a run's terminal has shown."""
    found = Client().get(route("runs", run_id, "log"), launch_id=launch)
    if wants_json():
        print_json(Client().get(route("runs", run_id)) | found)
    else:
        click.echo(output.printable(found["text"].rstrip()))


@run.command()
@run_argument
@click.option("--launch", metavar="ID", help="An earlier process, from `dalang run history`.")
@json_option
def prompt(run_id: str, launch: str | None) -> None:
    """Print exactly what a run was told when it was launched."""
    told = Client().get(route("runs", run_id, "prompt"), launch_id=launch)
    if wants_json():
        return print_json(told)
    for heading, key in (("Standing instructions", "instructions"), ("First message", "prompt")):
        click.secho(f"--- {heading}", bold=True)
        click.echo(output.printable(told[key]) or "(none)")
    return None


@run.command()
@project_option
@agent_option
@model_options
@click.option("--shell", is_flag=True, help="A shell in place of an agent.")
@json_option
def new(project: str | None, shell: bool, **choice: object) -> None:
    """Open a plain agent terminal in the project's own checkout, with no task."""
    client, kind = Client(), "shell" if shell else "agent"
    place = projects.chosen_project(client, project)
    offer_shell(client, place)
    opened = client.post("/runs", project=place, kind=kind, **choice)
    report(opened, f"Opened {opened['title']}. Join it: dalang run attach {opened['id']}")


@run.command(context_settings=FREE_TEXT)
@run_argument
@click.argument("text", callback=text_or_stdin)
@json_option
def send(run_id: str, text: str) -> None:
    """Message an agent, or follow up on a finished task. `-` reads standard input."""
    message = Client().post(route("runs", run_id, "messages"), text=text)
    report(message, f"Message {message['id']} is ", state(message["state"]), ".")


@run.command()
@run_argument
@json_option
def interrupt(run_id: str) -> None:
    """Break off the agent's turn. It then waits for a message."""
    _report(Client().post(route("runs", run_id, "interrupt")))


@run.command()
@run_argument
@json_option
def stop(run_id: str) -> None:
    """End a run and all that it started. Its work is kept."""
    _report(Client().post(route("runs", run_id, "stop")))


@run.command()
@run_argument
@click.option("--now", is_flag=True, help="Do not wait for a checkpoint.")
@json_option
def pause(run_id: str, now: bool) -> None:
    """Get a checkpoint from the agent, then free its process."""
    if not (now or wants_json()):
        say(("Asking the agent for a checkpoint. That can take two minutes.", "dim"))
    path = route("runs", run_id, "pause")
    _report(Client(timeout=300).request("POST", path, query={"at_once": now}))


@run.command()
@run_argument
@agent_option
@json_option
def resume(run_id: str, agent: str | None) -> None:
    """Start a paused, stopped or failed run again. Another --agent takes it over."""
    _report(Client().post(route("runs", run_id, "resume"), agent=agent))


@run.command()
@click.argument("run_id", metavar="[ID]", required=False)
@project_option
@all_option
@json_option
def history(run_id: str | None, project: str | None, everywhere: bool) -> None:
    """List each process that ran, and how it ended."""
    client = Client()
    if run_id:
        rows = client.get_all("/launches", run_id=client.get(route("runs", run_id))["id"])
    else:
        rows = projects.list_in_project(client, "/launches", project, everywhere)
    output.listing(
        rows,
        {
            "launch": "id",
            "run": "run_id",
            "began": lambda row: output.ago(row["requested_at"]),
            "cause": "cause",
            "outcome": lambda row: state(row["outcome"]),
            "ended": lambda row: (
                ("reconciled", "dim") if row.get("reconciled") else output.ago(row["ended_at"])
            ),
            "title": "title",
        },
        empty="Nothing has run yet.",
    )


def _report(found: Json) -> None:
    detail = f" {found['detail']}" if found["detail"] else ""
    report(found, f"Run {found['id']}: ", state(found["status"]), f".{detail}")
