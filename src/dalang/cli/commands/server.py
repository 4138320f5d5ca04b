"""`dalang serve`, `open`, `status` and `stop`."""

import gc
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from dalang.cli import output
from dalang.cli.client import Client, NoServer, is_local, route
from dalang.cli.options import json_option
from dalang.cli.output import Json, count, print_json, report, say, wants_json
from dalang.core.errors import DalangError, Forbidden
from dalang.core.home import Home

if TYPE_CHECKING:
    from dalang.server.serve import Ready, Restart

no_open_option = click.option("--no-open", is_flag=True, help="Do not open the browser.")


@click.command()
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="0 is any free one.  [default: 7420]"
)
@click.option(
    "--public-port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Also serve end users' pages, and nothing of the control room, on this port.",
)
@click.option(
    "--production",
    is_flag=True,
    envvar="DALANG_PRODUCTION",
    help="Refuse to run as root, beyond loopback or without the sandbox.",
)
@no_open_option
@click.option("--background", is_flag=True, hidden=True)
def serve(
    host: str | None,
    port: int | None,
    public_port: int | None,
    production: bool,
    no_open: bool,
    background: bool,
) -> None:
    """Run the server in this terminal."""
    gc.disable()  # the imports make no garbage, and looking for it is a tenth of the start
    from dalang.cli.browser import open_in_browser
    from dalang.server import serve as server
    from dalang.system import installation, supervision

    home = Home.from_environment()
    supervision.begin()

    def on_ready(ready: "Ready") -> None:
        gc.freeze()
        gc.set_threshold(50_000)  # at Python's 700, collecting holds up a server with many streams
        gc.enable()
        if background:
            return
        # Not `say`: loading Rich here would keep the first requests waiting.
        click.echo(f"Dalang is running at {click.style(ready.url, bold=True)}")
        if ready.public_url:
            click.echo(f"The public origin is {ready.public_url}")
        if ready.sign_in_url:
            link = click.style(ready.sign_in_url, fg="cyan")
            click.echo(f"Sign in with this link, which works once: {link}")
        click.secho("Ctrl-C stops the server. Runs go on without it.", dim=True)
        if not no_open:
            open_in_browser(ready.sign_in_url or ready.url)

    def run(port: int | None) -> "Restart | None":
        return server.serve(home, host, port, on_ready, public_port, production=production)

    try:
        restart = run(port)
    except server.PortInUse:
        if not background:
            raise
        restart = run(0)
    except server.AlreadyRunning:
        if not background:
            raise
        return
    if restart:
        again = [f"--host={restart.host}", f"--port={restart.port}", "--no-open"]
        again += [f"--public-port={restart.public_port}"] if restart.public_port else []
        again += ["--production"] * production + ["--background"] * background
        click.echo("Updating Dalang. Runs go on meanwhile.")
        updater = installation.updater_command(home, restart.requirement)
        supervision.update_and_restart(updater, again)


@click.command("open")
@no_open_option
@json_option
def open_command(no_open: bool) -> None:
    """Open the control room, signed in. Starts the server if none runs."""
    from dalang.cli.background import ensure_server
    from dalang.cli.browser import open_in_browser

    client = Client()
    if ensure_server(client) and not wants_json():
        say("Started the server in the background; `dalang stop` ends it.")
    link = client.request("POST", "/auth/links", query={"public": not is_local()})
    report(link, "Sign in with this link, which works once: ", (link["url"], "cyan"))
    if not (no_open or wants_json()):
        open_in_browser(link["url"])


@click.command()
@json_option
def status() -> None:
    """Show where the server runs and what needs you."""
    client = Client()
    server = client.get("/status")
    if wants_json():
        return print_json(server)
    live = client.get_all("/runs", live=True)
    questions = client.get_all("/questions")
    waiting = [
        count(len(found), noun)
        for found, noun in ((questions, "question"), (_tasks_in_need(client), "task"))
        if found
    ]
    needs = f"{', '.join(waiting)} (`dalang inbox`)"
    output.details(
        {
            "Server": f"{server['url']} (version {server['version']}, pid {server['pid']})",
            "Public origin": server["public_url"],
            "Home": server["home"],
            "tmux socket": server["tmux_socket"],
            "Live runs": str(len(live)),
            "Needs you": (needs, "yellow") if waiting else "nothing",
            "Being tried": ("\n".join(_tries(client)), "yellow"),
            "Config": (server["config_problem"] or "", "red"),
        }
    )
    return None


def _tries(client: Client) -> Iterator[str]:
    with suppress(DalangError):  # a token may see runs and nothing else
        for project in client.get("/projects"):
            if tried := client.get(route("projects", project["id"], "try")):
                yield f"task {tried['task_id']} in {tried['checkout']} (`dalang task try --undo`)"


def _tasks_in_need(client: Client) -> list[Json]:
    """Apart from questions. Empty for a token that may see runs but not tasks."""
    try:
        return [call for call in client.get("/inbox") if call["need"] != "question"]
    except DalangError as error:
        if error.code != Forbidden.code:
            raise
        return []


@click.command()
@click.option("--runs", is_flag=True, help="End every run too. Their work is kept.")
@json_option
def stop(runs: bool) -> None:
    """Stop the server. Runs go on without it."""
    from dalang.cli.background import ensure_server, stop_server

    client = Client()
    if runs and client.home.database.exists():
        ensure_server(client)  # runs outlive their server, and only a server ends them properly
    try:
        stop_server(client, runs=runs)
    except NoServer:
        if not is_local():
            raise
        return report({"stopped": False}, "No server was running.")
    rest = " and every run." if runs else ". Runs go on; `dalang stop --runs` ends them."
    return report({"stopped": True}, f"Stopped the server{rest}")
