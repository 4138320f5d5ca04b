"""`dalang mcp`."""

import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dalang.cli import output
from dalang.cli.client import Client
from dalang.cli.options import completing, json_option, refuse_inside_run, together
from dalang.cli.output import Json, report
from dalang.core.errors import Conflict, InvalidInput, Unauthenticated

if TYPE_CHECKING:
    from dalang.mcp.catalog import Level

#: Longer than any request that the API holds open.
_PATIENCE = 660
agent_argument = click.argument("agent", shell_complete=completing("/agents", "kind", value="name"))
level_options = together(
    click.option("--read-only", is_flag=True, help="Only tools that read. Wins over --danger."),
    click.option("--danger", is_flag=True, help="Also those that start, land and delete."),
    click.option(
        "--toolset", "toolsets", metavar="T", multiple=True, help="List its tools too; or all."
    ),
)


def _level(read_only: bool, danger: bool) -> "Level":
    return "read" if read_only else "danger" if danger else "write"


@click.group(invoke_without_command=True)
@level_options
@click.option(
    "--token-file",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="In place of DALANG_TOKEN.",
)
@click.option("--http", is_flag=True, help="Serve streamable HTTP; each caller sends its token.")
@click.option("--host", default="127.0.0.1", show_default=True, metavar="H", help="With --http.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=7421, metavar="N", help="0 is any free one."
)
@click.pass_context
def mcp(
    context: click.Context,
    read_only: bool,
    danger: bool,
    toolsets: tuple[str, ...],
    token_file: Path | None,
    http: bool,
    host: str,
    port: int,
) -> None:
    """Serve Dalang's API as MCP tools, or register that with an agent."""
    refuse_inside_run()
    if context.invoked_subcommand:
        if read_only or danger or toolsets or token_file or http:
            raise click.UsageError(f"Put the options after {context.invoked_subcommand}.")
        return
    way_in = _listen(host, port) if http else _token(token_file)

    import asyncio

    from dalang.mcp import transports
    from dalang.mcp.api import Api
    from dalang.mcp.tools import Tools

    api = Api(send)
    tools = Tools(api, _level(read_only, danger), toolsets)
    if isinstance(way_in, str):
        asyncio.run(transports.serve_stdio(tools, way_in))
    else:
        shown = f"[{host}]" if ":" in host else host
        click.echo(f"Serving MCP at http://{shown}:{way_in.getsockname()[1]}/mcp", err=True)
        asyncio.run(transports.serve_http(tools, api, way_in))


def send(token: str, method: str, path: str, query: Json, body: Any) -> Any:
    client = Client(timeout=_PATIENCE, token=token, headers={"Dalang-Ids": "exact"})
    return client.request(method, path, query=query, body=body, root="")


def _token(file: Path | None) -> str:
    """Never the owner's from server.json, as other commands would take."""
    token = (file.read_text(errors="replace") if file else os.getenv("DALANG_TOKEN", "")).strip()
    if not token:
        raise Unauthenticated(
            "`dalang mcp` needs an agent token, in DALANG_TOKEN or in a --token-file. "
            "`dalang mcp install claude` (or codex) sets all of it up."
        )
    if not (token.isascii() and token.isprintable()):
        raise InvalidInput("That is not a token. Copy it again from `dalang token add`.")
    return token


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with suppress(UnicodeError):
        try:
            return socket.create_server((host, port), family=family)
        except OSError as error:
            raise Conflict(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    raise InvalidInput(f"{host[:100]!r} is no address.")


@mcp.command()
@agent_argument
@level_options
@click.option(
    "--can",
    multiple=True,
    metavar="CAP",
    shell_complete=completing("/capabilities", "description", value="name"),
    help="Give the token only these.  [default: all that its level can use]",
)
@json_option
def install(
    agent: str,
    read_only: bool,
    danger: bool,
    toolsets: tuple[str, ...],
    can: tuple[str, ...],
) -> None:
    """Make a token, and register `dalang mcp` with claude or codex."""
    from dalang.cli import mcp_registration

    done = mcp_registration.install(agent, _level(read_only, danger), toolsets, can)
    report(
        done,
        f"New sessions of {done['agent']} have Dalang's tools. Their token {done['token_id']} can: "
        f"{' '.join(done['capabilities'])}\nTo undo: dalang mcp uninstall {done['agent']}",
    )


@mcp.command()
@agent_argument
@json_option
def uninstall(agent: str) -> None:
    """Take it out of an agent's settings, and revoke its token."""
    from dalang.cli import mcp_registration

    done = mcp_registration.uninstall(agent)
    report(done, f"{done['agent']} no longer has Dalang's tools.")


@mcp.command()
@json_option
def tools() -> None:
    """List every operation, with its toolset and level."""
    rows = Client().get("/mcp/tools")
    output.listing(
        rows,
        {
            "name": "name",
            "toolset": "toolset",
            "level": lambda row: (row["level"], "red" if row["level"] == "danger" else ""),
            "needs": lambda row: " ".join(row["capabilities"]),
            "listed": lambda row: "never" if row["withheld"] else "yes" if row["listed"] else "",
        },
        empty="",
    )
