"""`dalang update`. It prints with Click alone: what it imported after the install would be new."""

import time
from contextlib import suppress

import click
import psutil

from dalang.cli.background import is_up
from dalang.cli.client import Client, is_local
from dalang.cli.options import confirm, json_option, refuse_inside_run, yes_option
from dalang.cli.output import Json, count, print_json, printable, wants_json
from dalang.core.errors import DalangError, Unavailable
from dalang.core.home import Home
from dalang.system import blocking, installation

_PATIENCE_SECONDS = 3900


@click.command()
@click.option("--check", is_flag=True, help="Only say whether there is a newer version.")
@yes_option
@json_option
def update(check: bool, yes: bool) -> None:
    """Install the latest from where Dalang was installed. Runs go on."""
    client = Client()
    offer = None if not is_local() or is_up(client) else installation.look()
    status = _describe(client.home, offer) if offer else client.get("/update", fresh=True)
    if status["problem"] and not check:
        raise DalangError(status["problem"])
    if check or not status["available"]:
        return _report(status, _in_words(status))
    runs = f" It has {count(status['live_runs'], 'live run')}, and runs go on meanwhile."
    restart = "" if offer else f" The server restarts.{runs if status['live_runs'] else ''}"
    confirm(f"Update Dalang from {status['current']} to {status['latest']}?{restart}", yes=yes)
    if not wants_json():
        click.echo(printable(f"Installing from {status['source']} ..."), err=True)
    outcome = _install(client.home, offer) if offer else _have_it_installed(client, status)
    if not outcome["ok"]:
        raise DalangError(f"Dalang stays at {outcome['old_version']}. {outcome['reason']}")
    # From git, the version's number seldom changes.
    is_same = outcome["new_version"] == outcome["old_version"]
    reached = status["latest"] if is_same else outcome["new_version"]
    return _report(outcome, f"Updated Dalang to {reached}.")


def _report(value: Json, words: str) -> None:
    if wants_json():
        print_json(value)
    else:
        click.echo(printable(words))


def _in_words(status: Json) -> str:
    if status["problem"]:
        return f"This is Dalang {status['current']}. {status['problem']}"
    if status["available"]:
        return f"Dalang {status['current']} can be updated to {status['latest']}: dalang update"
    return f"Dalang {status['current']} is the latest in {status['source']}."


def _describe(home: Home, offer: installation.Offer) -> Json:
    from dalang.runs.updates.service import describe

    return describe(home, offer, live_runs=0).model_dump(mode="json")


def _install(home: Home, offer: installation.Offer) -> Json:
    """With no server. The next one to start migrates the database."""
    refuse_inside_run()
    home.create()
    before = _describe(home, offer)["last"]
    command = installation.updater_command(home, str(offer.requirement))
    ended = blocking.run(command, timeout=_PATIENCE_SECONDS)
    if (outcome := _describe(home, offer)["last"]) == before:
        raise DalangError(f"The update ended without a word. {ended.stderr.strip()[-500:]}")
    return dict(outcome)


def _have_it_installed(client: Client, before: Json) -> Json:
    pid = client.get("/status")["pid"]
    client.post("/update", confirm=True)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline and (not is_local() or _lives(pid)):
        time.sleep(0.2)
        with suppress(Unavailable):
            if (outcome := client.get("/update")["last"]) != before["last"]:
                return dict(outcome)
    raise DalangError(
        "The server has not come back yet. `dalang serve` starts it, or says why it cannot. If its "
        f"migration failed, the database is as it was, and has a copy in {client.home.backups}."
    )


def _lives(pid: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False
