"""`dalang sandbox`."""

import click

from dalang.cli import output
from dalang.cli.background import ensure_server
from dalang.cli.client import Client
from dalang.cli.options import json_option
from dalang.cli.output import Json, print_json, report, wants_json

hosts_argument = click.argument("hosts", metavar="HOST...", nargs=-1, required=True)


@click.group()
def sandbox() -> None:
    """Confine agents, and choose the hosts that they may reach."""


@sandbox.command()
@json_option
def show() -> None:
    """Show whether it is on, what it allows, and what it has refused."""
    found = Client().get("/sandbox")
    if wants_json():
        return print_json(found)
    switch = "on" if found["enabled"] else "off: only agents' commands are confined"
    refused = [f"{each['host']} ({each['by']})" for each in found["refused"]]
    return output.details(
        {
            "Sandbox": "on, as production mode needs" if found["required"] else switch,
            "Problem": (found["problem"] or "", "red"),
            "Allowed": ", ".join(found["hosts"]) or "only each CLI's own hosts",
            "Refused": (", ".join(refused), "yellow"),
        }
    )


@sandbox.command()
@json_option
def on() -> None:
    """Confine whatever starts from now on."""
    words = "The sandbox is on. Runs that are live stay outside it until they are resumed."
    report(_change(enabled=True), words)


@sandbox.command()
@json_option
def off() -> None:
    """From now on, confine only what the permission mode does."""
    report(_change(enabled=False), "The sandbox is off.")


@sandbox.command()
@hosts_argument
@json_option
def allow(hosts: tuple[str, ...]) -> None:
    """Allow hosts, such as pypi.org, '*.example.com' or localhost:5432."""
    _report_hosts(_change(allow=hosts))


@sandbox.command()
@hosts_argument
@json_option
def disallow(hosts: tuple[str, ...]) -> None:
    """Take hosts off the allowlist."""
    _report_hosts(_change(disallow=hosts))


def _report_hosts(found: Json) -> None:
    report(found, "Allowed: ", ", ".join(found["hosts"]) or "only each CLI's own hosts")


def _change(**change: object) -> Json:
    ensure_server(client := Client())
    changed: Json = client.request("PATCH", "/sandbox", body=change)
    return changed
