"""`dalang hub` and `dalang machine`."""

import json
import sys
from typing import TextIO

import click

from dalang.cli import output
from dalang.cli.client import Client, route
from dalang.cli.makers import maker
from dalang.cli.options import completing, confirm, json_option, read_stdin, yes_option
from dalang.cli.output import Json, print_json, report, wants_json

_STATE_STYLES = {"online": "green", "offline": "red"}
name_argument = click.argument(
    "name", shell_complete=completing("/machines", "state", value="name")
)
lease_option = click.option(
    "--lease",
    "lease_seconds",
    type=int,
    metavar="S",
    help="How long a machine may be silent before its tasks go to others.  [default: 90]",
)


def _patient() -> Client:
    """Joining lasts as long as the backlog takes to arrive."""
    return Client(timeout=None)


def _secret(what: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(what, hide_input=True, err=True))
    return read_stdin()


@click.group()
def hub() -> None:
    """Run the hub through which machines share a backlog."""


@hub.command()
@click.option("--host", metavar="H", help="0.0.0.0 lets other machines in.  [default: 127.0.0.1]")
@click.option("--port", type=int, metavar="N", help="0 is any free one.  [default: 4222]")
@click.option("--address", metavar="A", help="The name or address at which others reach this one.")
@click.option("--name", metavar="N", help="This machine's.  [default: its host name]")
@lease_option
@json_option
def start(**how: object) -> None:
    """Run a hub here from now on, or change where it listens."""
    found = _patient().post("/hub", **how)
    if wants_json():
        return print_json(found)
    _show(found)
    if found["membership"]["hub_address"] in ("127.0.0.1", "::1", "localhost"):
        output.say("Only this computer can reach it. To let others in, add --host 0.0.0.0")
    return output.say("Next: dalang machine invite NAME")


@hub.command()
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option("--name", metavar="N", required=True, help="This machine's, and its NATS user.")
@click.option("--certificate", type=click.File(), help="The authority to trust, as PEM.")
@click.option("--replicas", type=int, metavar="N", help="Copies of the backlog.  [default: 1]")
@lease_option
@json_option
def use(certificate: TextIO | None, **how: object) -> None:
    """Use a NATS cluster of your own. The password is read from standard input."""
    how |= {
        "certificate": certificate and certificate.read(30_000),
        "password": _secret("Password"),
    }
    _show(_patient().post("/hub/cluster", **how))


@hub.command()
@click.argument("name")
@json_option
def permissions(name: str) -> None:
    """Print what a machine's user needs in a cluster of your own."""
    click.echo(
        json.dumps(
            Client().get("/hub/permissions", machine=name), indent=None if wants_json() else 2
        )
    )


@hub.command()
@json_option
def status() -> None:
    """Show this machine's link to the hub, and what waits to be synced."""
    _show(Client().get("/hub"))


def _show(found: Json) -> None:
    if wants_json():
        return print_json(found)
    if (member := found["membership"]) is None:
        return output.say("This machine is alone. `dalang hub start` lets others join it.")
    here = f"here, at {member['hub_address']}:{member['hub_port']}"
    stuck = [f"{each['kind']} {each['key']}: {each['problem']}" for each in member["stuck"]]
    more = member["stuck_count"] - len(stuck)
    return output.details(
        {
            "Machine": (member["name"], "bold"),
            "Hub": here if member["runs_hub"] else ", ".join(member["urls"]),
            "Link": ("connected", "green") if member["connected"] else ("not connected", "red"),
            "Problem": (member["problem"] or "", "red"),
            "Unsent": (member["unsent"] and output.count(member["unsent"], "record")) or None,
            "Stuck": "\n".join([*stuck, f"and {more} more"] if more else stuck),
            "Shares": ", ".join(member["shares"]),
            "Works for": ", ".join(member["work_for"]),
            "Labels": ", ".join(member["labels"]),
        }
    )


@click.group()
def machine() -> None:
    """Invite machines to the hub, join one, and share work."""


@machine.command()
@click.argument("name")
@json_option
def invite(name: str) -> None:
    """Print the code with which one machine joins. It is that machine's password."""
    invited = Client().post("/machines", name=name)
    if wants_json():
        return print_json(invited)
    click.echo(invited["code"])
    if invited["loopback"]:
        output.warn(f"The hub is at {invited['url']}, which no other computer can reach.")
        remedy = "run `dalang hub start --host 0.0.0.0`, then revoke this code and invite again"
        click.echo(f"To let one in, {remedy}.", err=True)
    return click.echo(f"On {invited['name']}, give that code to: dalang machine join", err=True)


@machine.command()
@json_option
def join() -> None:
    """Join a hub, and merge both backlogs. The code is read from standard input."""
    _show(_patient().post("/hub/join", code=_secret("Code")))


@machine.command("list")
@json_option
def list_machines() -> None:
    """List the hub's machines."""
    rows = Client().get("/machines")
    output.listing(
        rows,
        {
            "name": lambda row: row["name"] + (" (this one)" if row["is_self"] else ""),
            "state": lambda row: (row["state"], _STATE_STYLES.get(row["state"], "")),
            "invited by": lambda row: maker(row) if row["made_by"] else "",
            "version": "version",
            "shares": lambda row: ", ".join(row["shares"]),
            "works for": lambda row: ", ".join(row["work_for"]),
            "labels": lambda row: ", ".join(row["labels"]),
        },
        empty="This machine is alone. `dalang hub start` lets others join it.",
    )


@machine.command("set")
@click.option("--share", "shares", metavar="P", multiple=True, help="A project to share work in.")
@click.option("--work-for", metavar="NAME", multiple=True, help="Run its tasks; '*' is anyone's.")
@click.option("--label", "labels", metavar="L", multiple=True, help="Such as gpu or macos.")
@json_option
def change(**terms: tuple[str, ...]) -> None:
    """Say what this machine shares and runs. Each option replaces its list; '' empties it."""
    given = {name: list(filter(None, values)) for name, values in terms.items() if values}
    client = Client()
    found = client.request("PATCH", "/hub/terms", body=given)
    if "work_for" in given:
        known = {"*", *(each["name"] for each in client.get("/machines"))}
        for name in sorted({*found["membership"]["work_for"]} - known):
            output.warn(f"No machine is called {name} yet. Whichever gets that name is trusted.")
    _show(found)


@machine.command()
@name_argument
@yes_option
@json_option
def revoke(name: str, yes: bool) -> None:
    """Cut a machine off at once. It keeps its copy of the backlog."""
    if output.interactive():
        confirm(f"Cut {name} off? It will need a new invitation.", yes=yes)
    Client().delete(route("machines", name))
    report({"name": name}, f"{name} is cut off.")


@machine.command()
@json_option
def resync() -> None:
    """Pull everything again, and give the hub whatever it lacks."""
    _show(_patient().post("/hub/resync"))


@machine.command()
@yes_option
@json_option
def leave(yes: bool) -> None:
    """Leave the hub, or end it if it runs here. This machine keeps the backlog."""
    if (member := Client().get("/hub")["membership"]) and member["runs_hub"]:
        confirm("End the hub? Every machine will need a new invitation.", yes=yes)
    _show(Client().delete("/hub"))
