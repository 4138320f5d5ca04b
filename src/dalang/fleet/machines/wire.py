"""What the rest of Dalang knows of a connection to the hub, without loading NATS."""

import ipaddress
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from dalang.core.errors import Conflict, Unavailable
from dalang.core.home import Home
from dalang.core.vault import unseal
from dalang.fleet.machines.models import Membership

#: The default of `nats-server`, less room for the headers.
LARGEST_VALUE = 1024 * 1024 - 1024


class HubUnreachable(Unavailable):
    code = "hub_unreachable"


class HubRefused(Conflict):
    code = "hub_refused"


class Entry(NamedTuple):
    key: str
    revision: int
    value: bytes


@dataclass(frozen=True)
class Login:
    name: str
    urls: list[str]
    password: str = field(repr=False)
    certificate: str | None
    tls_name: str | None
    lease_seconds: int
    replicas: int
    runs_hub: bool = False

    @classmethod
    def of(cls, home: Home, member: Membership) -> "Login":
        if (password := unseal(home, member.sealed_password)) is None:
            raise HubRefused(
                "The hub's password was encrypted with another key. Leave, and join again."
            )
        kept = cls.__dataclass_fields__.keys() - {"password"}
        return cls(password=password, **{name: getattr(member, name) for name in kept})

    @property
    def makes_buckets(self) -> bool:
        """On a cluster of the user's own, whichever machine comes first does."""
        return self.runs_hub or self.tls_name is None


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
