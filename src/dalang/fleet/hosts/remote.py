"""Logging in to a host, and running Dalang's scripts there. What comes back is only ever data."""

import re
import shlex
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from dalang.core.errors import Conflict
from dalang.core.home import Home
from dalang.fleet.hosts.models import DEFAULT_KEY, Host
from dalang.system import ssh

if TYPE_CHECKING:
    from asyncssh import SSHClientConnection

Facts = dict[str, str]
SCRIPT_SECONDS = 90
# In single quotes and through `sh`, since the user's own shell may be fish or csh.
_AS_USER = "sh -s"
_AS_ROOT = "sh -c 'if sudo -n true 2>/dev/null; then exec sudo -n sh -s; else exec sh -s; fi'"


def key_file(home: Home, name: str = DEFAULT_KEY) -> Path:
    file = home.ssh / name
    if name == DEFAULT_KEY and not file.exists():
        ssh.make_key(file)
    return file


def pinned_key(host: Host) -> str:
    if host.pinned_key is None:
        raise Conflict(
            f"The key of {host.name} is not trusted yet. Compare its fingerprint first: "
            f"`dalang host trust {host.name}`",
            code="host_untrusted",
        )
    return host.pinned_key


def target(home: Home, host: Host) -> ssh.Target:
    login_key = str(key_file(home, host.key))
    return ssh.Target(host.address, host.port, host.user, login_key, pinned_key(host))


@cache
def script(name: str) -> str:
    return (Path(__file__).with_name("scripts") / f"{name}.sh").read_text(encoding="utf-8")


async def shell(connection: "SSHClientConnection", text: str, *, root: bool = True) -> ssh.Reply:
    """With `root`, as root if the user is, or has sudo with no password; else as the user."""
    # The braces have `sh` read all of it first, so no command takes the rest for its input.
    whole = f"PATH=$PATH:/usr/sbin:/sbin LC_ALL=C; export PATH LC_ALL\n{{\n{text}\n}} </dev/null\n"
    command = _AS_ROOT if root else _AS_USER
    reply = await ssh.run(connection, command, timeout=SCRIPT_SECONDS, stdin=whole)
    if reply.code is None:
        raise ssh.SshFailed(f"The host did not finish in {SCRIPT_SECONDS} s.")
    return reply


async def facts(
    connection: "SSHClientConnection", name: str, *arguments: str, root: bool = True
) -> Facts:
    """Each line of a script's output is a name, a space and a value."""
    text = f"exec 2>/dev/null; set -- {shlex.join(arguments)}\n{script(name)}"
    reply = await shell(connection, text, root=root)
    if reply.left_out:
        raise Conflict(f"The host's reply is longer than {ssh.LONGEST_OUTPUT // 1024} KiB.")
    lines = (line.partition(" ") for line in reply.output.splitlines())
    return {fact: value.strip() for fact, _, value in lines}


def short(text: str, most: int = 200) -> str:
    """A host's words, fit to be stored and shown on one line."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())[:most]
