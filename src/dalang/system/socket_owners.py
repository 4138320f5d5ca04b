"""Whose program is at the other end of a TCP connection, where that is on this machine."""

import os
from contextlib import suppress
from pathlib import Path

_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))


def owners(client_port: int, server_port: int) -> set[int]:
    """User ids. Empty if the client is elsewhere, or this is not Linux."""
    found = set()
    for table in _TABLES:
        with suppress(OSError):
            for row in table.read_text().splitlines()[1:]:
                _, local, remote, _, _, _, _, user, *_ = row.split()
                if local.endswith(f":{client_port:04X}") and remote.endswith(f":{server_port:04X}"):
                    found.add(int(user))
    return found


def is_another_users(client_port: int, server_port: int) -> bool:
    """Root is nobody else: it could read the home, and it relays for WSL and for containers."""
    return bool(owners(client_port, server_port) - {os.getuid(), 0})
