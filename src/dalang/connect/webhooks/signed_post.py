"""One signed POST, to an address that was checked just now."""

import asyncio
import ssl
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import httpx2
from standardwebhooks import Webhook as Signer

from dalang import __version__
from dalang.connect.webhooks import addresses
from dalang.connect.webhooks.models import Delivery, Webhook
from dalang.core.app import App
from dalang.core.vault import unseal

SECONDS = 15
_CONNECT_SECONDS = 5


@dataclass(frozen=True)
class Result:
    status: int | None = None
    #: None if it arrived.
    problem: str | None = None


@cache
def _trust() -> ssl.SSLContext:
    return ssl.create_default_context()


async def post(app: App, webhook: Webhook, delivery: Delivery) -> Result:
    if (secret := unseal(app.home, webhook.sealed_secret)) is None:
        return Result(problem="Its secret was encrypted with another key. Give it a new secret.")
    now = app.clock()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"Dalang/{__version__}",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(secret).sign(delivery.id, now, delivery.body),
    }
    try:
        async with asyncio.timeout(SECONDS):
            status = await _request(webhook, headers, delivery.body)
    except addresses.AddressRefused as refusal:
        return Result(problem=refusal.message)
    except (TimeoutError, httpx2.TimeoutException):
        return Result(problem="It did not answer in time.")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = str(error)[:200].rstrip(".") or "it hung up"
        return Result(problem=f"It could not be reached: {cause}.")
    if 200 <= status < 300:
        return Result(status)
    redirect = " Redirects are not followed." if 300 <= status < 400 else ""
    return Result(status, f"It answered {status}.{redirect}")


async def _request(webhook: Webhook, headers: dict[str, str], body: str) -> int:
    """The name goes only into `Host` and TLS, so that no second lookup can lead elsewhere."""
    url = httpx2.URL(webhook.url)
    host, timeout = url.raw_host.decode(), httpx2.Timeout(None, connect=_CONNECT_SECONDS)
    *earlier, last = await addresses.checked_addresses(host, webhook.allowed_networks)
    # A transport, not a client: it follows no redirect or proxy, and logs no address.
    async with httpx2.AsyncHTTPTransport(verify=_trust()) as transport:

        async def to(address: str) -> int:
            request = httpx2.Request(
                "POST",
                url.copy_with(host=address),
                headers=headers | {"Host": url.netloc.decode()},
                content=body,
                extensions={"sni_hostname": host, "timeout": timeout.as_dict()},
            )
            reply = await transport.handle_async_request(request)
            await reply.aclose()  # its body is of no use, and could be endless
            return reply.status_code

        for address in earlier:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return await to(address)
        return await to(last)
