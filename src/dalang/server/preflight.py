"""What `serve` refuses to start with, and `doctor` reports."""

import os

_LOOPBACK = ("127.0.0.1", "::1", "localhost")


def production_problems(*addresses: str) -> list[str]:
    """Beside the sandbox, which checks itself."""
    problems = [
        f"Production mode listens on loopback only, not on {address}. Put a TLS proxy in front."
        for address in dict.fromkeys(addresses)
        if address not in _LOOPBACK
    ]
    if os.geteuid() == 0:
        problems.append("Production mode does not run as root. Give Dalang a user of its own.")
    return problems
