"""What `serve` refuses to start with, and `doctor` reports."""

import os
from pathlib import Path

from dalang.core.errors import DalangError
from dalang.core.home import Home

_LOOPBACK = ("127.0.0.1", "::1", "localhost")


def check_database_variables(home: Home) -> str | None:
    """Returns a warning, if there is one. Neither value is repeated: it may hold a password."""
    if url := os.environ.get("DALANG_DATABASE_URL"):
        scheme, _, path = url.partition(":///")
        if scheme != "sqlite" or Path(path).resolve() != home.database:
            raise DalangError(
                "DALANG_DATABASE_URL names a database that Dalang cannot use: it keeps its data "
                f"in SQLite, in {home.database}. Unset it; DALANG_HOME moves the data."
            )
    if os.environ.get("DATABASE_URL"):
        return f"DATABASE_URL is another program's, and is ignored. Dalang uses {home.database}."
    return None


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
