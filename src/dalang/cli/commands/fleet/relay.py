"""`dalang relay`."""

import sys

import click

from dalang.cli import output
from dalang.cli.choices import model_options
from dalang.cli.client import Client, find_address, route
from dalang.cli.makers import maker
from dalang.cli.options import FREE_TEXT, completing, json_option, text_or_stdin, yes_option
from dalang.cli.output import Json, print_json, report, say, state, wants_json
from dalang.core.errors import InvalidInput

_complete_machine = completing("/machines", "state", value="name")
machine_argument = click.argument("machine", shell_complete=_complete_machine)
run_argument = click.argument("run_id", metavar="RUN")
task_argument = click.argument("task_id", metavar="TASK")


def _on(machine: str, *segments: str) -> str:
    return route("relay", "machines", machine, *segments)


@click.group()
def relay() -> None:
    """See what other machines run, and steer those that allow it."""


@relay.command()
@machine_argument
@click.option(
    "--can",
    "capabilities",
    metavar="CAP",
    multiple=True,
    help="runs:write, runs:spawn, tasks:lifecycle or hosts:execute.",
)
@click.option("--logs", is_flag=True, help="It also collects this server's log.")
@json_option
def grant(machine: str, **terms: object) -> None:
    """Let MACHINE watch the runs here, and do what --can names.

    It replaces that machine's earlier grant. With runs:write it can answer permissions, and with
    runs:spawn type in terminals, so give those only where you would give a shell.
    """
    given = Client().request("PUT", route("relay", "grants", machine), body=terms)
    report(given, f"{given['machine']} has {_terms(given)} on this machine.")


def _terms(given: Json) -> str:
    return ", ".join(given["capabilities"] + ["the server's log"] * given["logs"])


@relay.command()
@machine_argument
@json_option
def end(machine: str) -> None:
    """End a machine's grant, and close the terminals that it has open here."""
    Client().delete(route("relay", "grants", machine))
    report({"machine": machine}, f"{machine} cannot reach this machine any more.")


@relay.command("list")
@json_option
def list_grants() -> None:
    """List the machines that may reach this one, and those that it may reach."""
    client = Client()
    rows = client.get("/relay/grants")
    if wants_json():
        return print_json(rows)
    output.table(
        rows,
        {
            "machine": "machine",
            "has": _terms,
            "made by": maker,
            "since": lambda row: output.ago(row["granted_at"]),
        },
        empty="No machine can reach this one. `dalang relay grant MACHINE` lets one.",
    )
    for each in client.get("/relay/presence"):
        if each["granted"]:
            held = {"capabilities": each["granted"], "logs": each["ships_logs"]}
            say(f"On {each['machine']}, this machine has {_terms(held)}.")
    return None


@relay.command()
@click.argument("machine", required=False, shell_complete=_complete_machine)
@json_option
def runs(machine: str | None) -> None:
    """Show what every machine runs now, or all the runs of one that has given a grant."""
    if machine:
        rows = [row | {"machine": machine} for row in Client().get_all(_on(machine, "runs"))]
    else:
        present = Client().get("/relay/presence")
        rows = [run | {"machine": each["machine"]} for each in present for run in each["runs"]]
        for each in (each for each in present if each["omitted"]):
            output.warn(f"{each['machine']} has {each['omitted']} more than it could report.")
    output.listing(
        rows,
        {
            "machine": "machine",
            "id": "id",
            "status": lambda row: state(row["status"]),
            "since": lambda row: output.ago(row["status_since"]),
            "agent": "agent",
            "project": "project_id",
            "title": "title",
        },
        empty="No runs.",
    )


@relay.command()
@machine_argument
@run_argument
@json_option
def attach(machine: str, run_id: str) -> None:
    """Join the terminal of a run there. Ctrl-] detaches."""
    from dalang.cli import attach as terminal

    client = Client()
    found = client.get(_on(machine, "runs", run_id))
    if not (output.interactive() and sys.stdout.isatty()):
        raise InvalidInput(
            f"Attaching needs a terminal. Try `dalang relay log {machine} {run_id}`."
        )
    say((f"Attaching to {found['id']} on {machine}. {terminal.DETACH_KEY} detaches.", "dim"))
    path = _on(machine, "runs", found["id"], "terminal")
    reason = terminal.attach(find_address(client.home), path)
    report(found, reason or "Detached. The run goes on.")


@relay.command()
@machine_argument
@click.argument("run_id", metavar="[RUN]", required=False)
@json_option
def log(machine: str, run_id: str | None) -> None:
    """Print what a run there has shown, or what was collected of that server's own log."""
    found = Client().get(_on(machine, "runs", run_id, "log") if run_id else _on(machine, "log"))
    if wants_json():
        print_json(found)
    elif text := found["text"].rstrip():
        click.echo(output.printable(text))
    else:
        say("Nothing is logged yet.", stderr=True)


@relay.command(context_settings=FREE_TEXT)
@machine_argument
@run_argument
@click.argument("text", callback=text_or_stdin)
@json_option
def send(machine: str, run_id: str, text: str) -> None:
    """Send a message to a run there. `-` reads standard input."""
    message = Client().post(_on(machine, "runs", run_id, "messages"), text=text)
    report(message, f"Message {message['id']} is ", state(message["state"]), ".")


@relay.command()
@machine_argument
@run_argument
@json_option
def stop(machine: str, run_id: str) -> None:
    """End a run there. Its work is kept."""
    run = Client().post(_on(machine, "runs", run_id, "stop"))
    report(run, f"Run {run['id']} on {machine}: ", state(run["status"]), ".")


@relay.command()
@machine_argument
@task_argument
@click.option("--agent", metavar="A", help="One of that machine's.")
@model_options
@json_option
def start(machine: str, task_id: str, **choice: object) -> None:
    """Start a task of the backlog there."""
    task = Client().post(_on(machine, "tasks", task_id, "start"), **choice)
    report(task, f"Started. Watch it: dalang relay attach {machine} {task['run_id']}")


@relay.command()
@machine_argument
@task_argument
@yes_option
@json_option
def done(machine: str, task_id: str, yes: bool) -> None:
    """Mark a task done there. While its run is live, that needs --yes."""
    task = Client().post(_on(machine, "tasks", task_id, "done"), confirm=yes)
    report(task, f"Task {task['id']} is marked done on {machine}.")
