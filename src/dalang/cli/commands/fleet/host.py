"""`dalang host`."""

import re
import sys
from contextlib import suppress
from typing import Any

import click

from dalang.cli import choices, output
from dalang.cli.client import Client, route
from dalang.cli.options import (
    FREE_TEXT,
    agent_option,
    completing,
    confirm,
    json_option,
    read_stdin,
    text_or_stdin,
    yes_option,
)
from dalang.cli.output import Json, Span, print_json, report, say, wants_json
from dalang.core.errors import DalangError, InvalidInput

_COLOURS = {"ok": "green", "pass": "green", "applied": "green", "unknown": "dim"}
_COLOURS |= dict.fromkeys(("untrusted", "warning", "applying", "rolled_back"), "yellow")
host_argument = click.argument("name", shell_complete=completing("/hosts", "address", value="name"))
port_option = click.option("--port", type=int, metavar="N", help="[default: 22]")
key_option = click.option("--key", metavar="FILE", help="The name of a key in the home's ssh/.")
fingerprint_option = click.option(
    "--fingerprint", metavar="F", help="Trust the host key only if it is this one."
)


@click.group()
def host() -> None:
    """Watch, audit and harden servers over SSH."""


@host.command()
@click.argument("name")
@click.argument("destination", metavar="[USER@]ADDRESS[:PORT]")
@port_option
@key_option
@fingerprint_option
@json_option
def add(name: str, destination: str, fingerprint: str | None, **fields: Any) -> None:
    """Register a server. The user is root, unless you name one."""
    client, (user, _, address) = Client(), destination.rpartition("@")
    # An IPv6 address has colons of its own, so with a port it is in brackets.
    if parts := re.fullmatch(r"(?:\[(.+)\]|([^:]+))(?::([0-9]{1,5}))?", address):
        address, fields["port"] = parts[1] or parts[2], fields["port"] or parts[3]
    added = client.post("/hosts", name=name, address=address, user=user or None, **fields)
    found = client.post(route("hosts", added["id"], "check"))
    if fingerprint or (found["offered_fingerprint"] and output.interactive()):
        try:
            found = _trust(client, found, fingerprint)
        except DalangError as error:
            error.message += f" The host is added; go on with `dalang host trust {name}`."
            raise
    _show(client, found)


@host.command()
@host_argument
@fingerprint_option
@json_option
def trust(name: str, fingerprint: str | None) -> None:
    """Pin the key that a host shows, once you have compared it.

    A script must give the fingerprint.
    """
    client = Client()
    found = client.post(route("hosts", name, "check"))
    if fingerprint or found["offered_fingerprint"]:
        found = _trust(client, found, fingerprint)
    elif not found["fingerprint"]:
        raise DalangError(found["detail"])
    _show(client, found)


def _trust(client: Client, found: Json, fingerprint: str | None) -> Json:
    if fingerprint is None:
        fingerprint = found["offered_fingerprint"]
        shows = f"{found['address']} shows the key {fingerprint}"
        if not output.interactive():
            raise InvalidInput(f"{shows}. Compare it, then give it with --fingerprint.")
        if found["fingerprint"]:
            output.warn(f"{found['detail']} Its key was {found['fingerprint']}.")
        say(f"{shows}. On the server, this prints its own:", stderr=True)
        say(("  cat /etc/ssh/ssh_host_*.pub | ssh-keygen -lf -", "cyan"), stderr=True)
        confirm("Is it among them?", yes=False)
    return dict(client.post(route("hosts", found["id"], "trust"), fingerprint=fingerprint))


@host.command()
@host_argument
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
@json_option
def authorize(name: str, password_stdin: bool) -> None:
    """Log in once with a password, to add Dalang's key. The password is not kept."""
    if not (password_stdin or output.interactive()):
        raise InvalidInput("There is no terminal to ask on. Use --password-stdin.")
    password = (
        read_stdin() if password_stdin else click.prompt("Password", hide_input=True, err=True)
    )
    client = Client()
    _show(client, client.post(route("hosts", name, "authorize"), password=password))


@host.command("set")
@host_argument
@click.option("--name", "new_name", metavar="N")
@click.option("--address", metavar="A")
@click.option("--user", metavar="U")
@port_option
@key_option
@json_option
def change(name: str, new_name: str | None, **fields: Any) -> None:
    """Change a host. Its pinned key stays."""
    changed = Client().request("PATCH", route("hosts", name), body=fields | {"name": new_name})
    report(changed, f"Changed {changed['name']}.")


@host.command("list")
@json_option
def list_hosts() -> None:
    """List the hosts, with their health."""
    rows = Client().get_all("/hosts")
    if wants_json():
        return print_json(rows)
    columns = {
        "name": lambda row: row["name"],
        "state": lambda row: _state(row["state"]),
        "load": lambda row: _percent(row["health"], "load"),
        "memory": lambda row: _percent(row["health"], "memory"),
        "disk": lambda row: _percent(row["health"], "disk"),
        "failing": lambda row: "" if row["failing"] is None else str(row["failing"]),
        "address": lambda row: f"{row['user']}@{row['address']}",
    }
    return output.table(rows, columns, empty="No hosts. Add one: dalang host add NAME USER@ADDRESS")


@host.command()
@host_argument
@click.option("--check", is_flag=True, help="Check it now.")
@json_option
def show(name: str, check: bool) -> None:
    """Show a host's health, and what it needs from you."""
    client, path = Client(), route("hosts", name)
    _show(client, client.post(f"{path}/check") if check else client.get(path))


def _show(client: Client, found: Json) -> None:
    if wants_json():
        return print_json(found)
    figures = {name: _percent(found["health"], name) for name in ("load", "memory", "disk")}
    output.details(
        {
            "Host": f"{found['name']} ({found['user']}@{found['address']}, port {found['port']})",
            "State": _state(found["state"]),
            "Problem": found["detail"],
            "System": found["system"],
            "Health": ", ".join(f"{name} {value}" for name, value in figures.items() if value),
            "Audit": found["failing"] and f"{found['failing']} failing",
            "Checked": output.ago(found["checked_at"]),
            "Pinned key": found["fingerprint"],
            "It shows": found["offered_fingerprint"],
        }
    )
    if found["offered_fingerprint"]:
        say("Compare the key that it shows, then: ", (f"dalang host trust {found['name']}", "cyan"))
    elif found["state"] == "refused":
        with suppress(DalangError):  # the key's file is the problem, as was just shown
            say("Dalang's key: ", client.get(route("hosts", found["id"], "key"))["public_key"])
            say("To add it with a password: ", (f"dalang host authorize {found['name']}", "cyan"))
    return None


@host.command()
@host_argument
@click.option("--history", is_flag=True, help="List the earlier audits, and make none.")
@json_option
def audit(name: str, history: bool) -> None:
    """Go through the checklist now."""
    path = route("hosts", name, "audits")
    found = Client().get_all(path) if history else Client().post(path)
    if wants_json():
        return print_json(found)
    if isinstance(found, list):
        columns = {
            "time": lambda row: output.moment(row["time"]),
            "failing": lambda row: ", ".join(i["id"] for i in row["items"] if i["state"] == "fail"),
        }
        return output.table(found, columns, empty="It has not been audited yet.")
    checks = {
        "item": lambda item: item["id"],
        "state": lambda item: _state(item["state"]),
        "check": lambda item: item["title"],
        "found": lambda item: item["found"],
    }
    return output.table(found["items"], checks, empty="")


@host.command()
@host_argument
@click.argument("items", nargs=-1, metavar="[ITEM]...")
@click.option("--preview", is_flag=True, help="Only show the changes.")
@yes_option
@json_option
def harden(name: str, items: tuple[str, ...], preview: bool, yes: bool) -> None:
    """Put failing items right. The host undoes it, unless Dalang can still log in."""
    client, chosen = Client(timeout=600), list(items) or None
    plan = client.post(route("hosts", name, "hardening-preview"), items=chosen)
    if not wants_json():
        for changed in plan["changes"]:
            output.show_diff(changed["diff"].splitlines())
        for item, reason in plan["left_out"].items():
            say((f"Left as it is: {item}. ", "yellow"), reason)
    if preview or not plan["items"]:
        return report(plan, "Nothing was changed.")
    confirm(f"Make these changes on {name}?", yes=yes)
    done = client.post(route("hosts", name, "hardenings"), items=chosen, digest=plan["digest"])
    if done["state"] != "applied":
        rolled_back = " The change was rolled back." if done["state"] == "rolled_back" else ""
        raise DalangError(f"{done['reason']}{rolled_back}")
    return report(done, f"Hardened {name}: {', '.join(done['items'])}.")


@host.command("exec", context_settings=FREE_TEXT)
@host_argument
@click.argument("command", callback=text_or_stdin)
@click.option("--timeout", type=int, metavar="S", help="[default: 120]")
@json_option
def execute(name: str, command: str, timeout: int | None) -> None:
    """Run one command, given in quotes, on a host, and exit with its code."""
    client = Client(timeout=None)  # inside a run, it waits for a person
    result = client.post(route("hosts", name, "commands"), command=command, timeout=timeout)
    if wants_json():
        print_json(result)
    else:
        if result["left_out"]:
            output.warn(f"The first {output.size(result['left_out'])} of the output are left out.")
        click.echo(output.printable(result["output"]), nl=False)
    if result["code"] is None:
        raise DalangError("The command had not ended in time. Give it longer with --timeout.")
    sys.exit(result["code"] if result["code"] >= 0 else 128 - result["code"])


@host.command()
@host_argument
@json_option
@click.pass_context
def console(context: click.Context, name: str) -> None:
    """Join the host's console. Ctrl-] detaches."""
    from dalang.cli.commands.runs.run import attach

    run = Client().post(route("hosts", name, "console"))
    if output.interactive() and not wants_json():
        context.invoke(attach, run_id=run["id"])
    else:
        report(run, f"Join it: dalang run attach {run['id']}")


@host.command()
@host_argument
@click.argument("prompt", callback=text_or_stdin)
@agent_option
@choices.model_options
@click.option("--unattended", is_flag=True, help="Do not ask about each command.")
@json_option
def agent(name: str, **fields: Any) -> None:
    """Start an agent that works on a host. It asks you before each command."""
    run = Client().post(route("hosts", name, "runs"), **fields)
    report(run, f"Started {run['title']}. Join it: dalang run attach {run['id']}")


@host.command()
@host_argument
@yes_option
@json_option
def remove(name: str, yes: bool) -> None:
    """Forget a host and its history. Nothing on the server changes."""
    client = Client()
    found = client.get(route("hosts", name))
    confirm(f"Forget {found['name']}, with its pinned key and history, and stop its runs?", yes=yes)
    report(client.delete(route("hosts", found["id"])), f"Removed {found['name']}.")


def _state(name: str) -> Span:
    return (name, _COLOURS.get(name, "red"))


def _percent(health: Json | None, figure: str) -> str:
    return f"{health[figure]:.0f}%" if health and health[figure] is not None else ""
