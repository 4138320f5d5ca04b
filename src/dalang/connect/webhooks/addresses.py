"""A webhook must not be a way to reach this machine or its network, unless an admin said so."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from dalang.core.errors import InvalidInput

Address = IPv4Address | IPv6Address
#: Where an IPv6 address is only an IPv4 one in disguise: NAT64, and the old compatible form.
_CARRIERS = (IPv6Network("64:ff9b::/96"), IPv6Network("::/96"))


class AddressRefused(InvalidInput):
    code = "address_refused"


def checked_url(typed: str) -> str:
    url = typed.strip()
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        is_sound = False
    if not is_sound or not url.isprintable() or set(url) & set(" \\"):
        raise ValueError("is not an address such as https://example.com/hooks")
    if parts.username is not None:
        raise ValueError("must not hold a name or password; the signature says who is calling")
    return url


def checked_network(typed: str) -> str:
    try:
        return str(ip_network(typed.strip(), strict=False))
    except ValueError:
        raise ValueError("is not an address or a range, such as 192.168.1.0/24") from None


def check_literal(url: str, allowed: list[str]) -> None:
    """What can be known without asking DNS, whose answer may change."""
    try:
        found = socket.getaddrinfo(urlsplit(url).hostname, None, flags=socket.AI_NUMERICHOST)
    except OSError:
        return
    _check(ip_address(found[0][4][0]), allowed)


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


async def checked_addresses(host: str, allowed: list[str]) -> list[str]:
    """Connect only to these. One private address among them refuses them all."""
    try:
        found = await resolve(host)
    except OSError as error:
        raise AddressRefused(f"{host} could not be looked up: {error.strerror}.") from None
    for each in found:
        _check(ip_address(each), allowed)
    return found


def _check(address: Address, allowed: list[str]) -> None:
    plain = _unwrapped(address)
    is_local = isinstance(plain, IPv6Address) and plain.is_site_local
    is_public = plain.is_global and not (plain.is_multicast or plain.is_reserved or is_local)
    if not is_public and not any(plain in ip_network(network) for network in allowed):
        raise AddressRefused(
            f"{plain} is not a public address. If the receiver is yours, add it to the "
            f"webhook's allowed addresses (--allow {plain})."
        )


def _unwrapped(address: Address) -> Address:
    if isinstance(address, IPv4Address) or address.is_loopback:
        return address
    if any(address in network for network in _CARRIERS):
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour or address
