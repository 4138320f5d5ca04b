"""`dalang service`: start the server at login."""

import sys
from collections.abc import Callable

import click

from dalang.cli import service_files
from dalang.cli.background import is_up, stop_server
from dalang.cli.client import Client, is_local
from dalang.cli.options import json_option, refuse_inside_run
from dalang.cli.output import report
from dalang.cli.service_files import Service, as_shell
from dalang.core.errors import DalangError
from dalang.core.home import Home, write_private
from dalang.system import blocking

_MANAGERS: dict[str, Callable[[Home], Service]] = {
    "systemd": service_files.systemd,
    "launchd": service_files.launchd,
}
manager_option = click.option(
    "--manager",
    type=click.Choice(list(_MANAGERS)),
    default="launchd" if sys.platform == "darwin" else "systemd",
    show_default=True,
)
file_only_option = click.option(
    "--file-only", is_flag=True, help="Change the file, but do not call the service manager."
)


@click.group()
def service() -> None:
    """Start the server at login, with systemd or launchd."""
    refuse_inside_run()


@service.command()
@manager_option
@file_only_option
@json_option
def install(manager: str, file_only: bool) -> None:
    """Install and start a user service that has this shell's PATH."""
    home = Home.from_environment()
    home.create()
    unit = _MANAGERS[manager](home)
    if unit.path.exists() and not file_only:
        blocking.run(unit.disable[0])  # the earlier version may or may not be loaded
    unit.path.parent.mkdir(parents=True, exist_ok=True)
    write_private(unit.path, unit.content, mode=0o644)
    if file_only:
        outcome = f"Start it with: {as_shell(unit.enable)}"
    else:
        if is_local() and is_up(client := Client(home)):
            stop_server(client, runs=False)  # the service's server takes its runs over
        _call(unit.enable, f"{unit.path} was written, but not started")
        outcome = "The server now starts at login. `dalang open` signs you in."
    report({"path": unit.path}, f"Wrote {unit.path}\n{outcome}")


@service.command()
@manager_option
@file_only_option
@json_option
def uninstall(manager: str, file_only: bool) -> None:
    """Stop the service and remove it. Runs and the home stay."""
    unit = _MANAGERS[manager](Home.from_environment())
    if not unit.path.exists():
        return report({"path": None}, f"No service is installed at {unit.path}.")
    if not file_only:
        _call(unit.disable, f"{unit.path} was kept (--file-only removes it anyway)")
    unit.path.unlink()
    return report({"path": unit.path}, f"Removed {unit.path}")


def _call(commands: list[list[str]], consequence: str) -> None:
    for command in commands:
        if (done := blocking.run(command)).returncode:
            raise DalangError(
                f"{consequence}: `{as_shell([command])}` failed. {done.stderr.strip()}"
            )
