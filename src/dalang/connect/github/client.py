"""GitHub's REST API through gidgethub, with its failures in Dalang's words."""

import time
from collections.abc import Iterator
from contextlib import aclosing, contextmanager, suppress
from types import UnionType
from typing import Any

import httpx2
from cachetools import TTLCache
from gidgethub import GitHubException
from gidgethub.httpx import GitHubAPI

from dalang import __version__
from dalang.connect.github.errors import GitHubAway, GitHubError, GitHubRefused

Json = dict[str, Any]

MOST_ITEMS = 3000
_SECONDS = 30
_AT_ONCE = 4
_CACHED_REPLIES, _CACHED_SECONDS = 5000, 6 * 3600
_LEAST_REST_SECONDS, _MOST_REST_SECONDS = 1, 3600
_UNSTATED_REST_SECONDS = 60
_LARGEST_DOWNLOAD = 100 * 2**20
# The later version no longer names a pull request's merge commit.
_API_VERSION = "2022-11-28"


class Client:
    """A `path` is relative to the API's address. No call is retried, so no POST goes twice."""

    def __init__(self, api_url: str, token: str) -> None:
        self._api_url, self._token, self._resting_until = api_url, token, 0.0
        self._http = httpx2.AsyncClient(
            base_url=api_url,
            headers={"X-GitHub-Api-Version": _API_VERSION},
            timeout=httpx2.Timeout(_SECONDS, pool=None),
            limits=httpx2.Limits(max_connections=_AT_ONCE, max_keepalive_connections=0),
            follow_redirects=True,
            event_hooks={"request": [self._sign], "response": [self._raise_refusal]},
        )
        self._github = GitHubAPI(
            self._http,
            f"Dalang/{__version__}",
            base_url=api_url,
            cache=TTLCache(_CACHED_REPLIES, _CACHED_SECONDS),  # for ETags: a 304 costs no quota
        )

    async def get(self, path: str) -> Any:
        with self._translating():
            return _checked(await self._github.getitem(path), dict | list)

    async def post(self, path: str, **fields: object) -> Any:
        with self._translating():
            return _checked(await self._github.post(path, data=fields))

    async def patch(self, path: str, **fields: object) -> Any:
        with self._translating():
            return _checked(await self._github.patch(path, data=fields))

    async def every(self, path: str, within: str | None = None, **query: str) -> list[Json]:
        """All pages of a list, or of the field `within` of each page, up to `MOST_ITEMS`."""
        found: list[Json] = []
        address = f"{path}?{httpx2.QueryParams(per_page=100, **query)}"
        with self._translating():
            async with aclosing(self._github.getiter(address, iterable_key=within)) as items:
                async for item in items:
                    found.append(_checked(item))
                    if len(found) == MOST_ITEMS:
                        break
        return found

    async def tail(self, path: str, size: int) -> str:
        """The end of a download, such as a log."""
        end, total = b"", 0
        with self._translating():
            async with self._http.stream("GET", path) as reply:
                async for chunk in reply.aiter_bytes():
                    end, total = (end + chunk)[-size:], total + len(chunk)
                    if total > _LARGEST_DOWNLOAD:
                        return ""
        return end.decode(errors="replace")

    @contextmanager
    def _translating(self) -> Iterator[None]:
        if time.time() < self._resting_until:
            raise self._resting()
        try:
            yield
        except httpx2.HTTPError as error:
            raise GitHubAway(f"Cannot reach {self._api_url} ({type(error).__name__}).") from None
        except (GitHubException, TypeError, ValueError):
            raise self._not_github() from None

    async def _sign(self, request: httpx2.Request) -> None:
        """A redirect or a link to the next page may lead to another host."""
        url, api = request.url, self._http.base_url
        if (url.scheme, url.netloc) == (api.scheme, api.netloc):
            request.headers["Authorization"] = f"Bearer {self._token}"

    async def _raise_refusal(self, reply: httpx2.Response) -> None:
        if reply.is_error:
            await reply.aread()
            raise self._explained(reply)
        if reply.is_success and "html" in reply.headers.get("content-type", ""):
            raise self._not_github()  # such as a proxy's login page

    def _explained(self, reply: httpx2.Response) -> GitHubError:
        status, words = reply.status_code, ""
        with suppress(ValueError, AttributeError, KeyError, TypeError):
            body = reply.json()
            details = (
                e if isinstance(e, str) else e.get("message") for e in body.get("errors", [])
            )
            words = ": ".join(filter(None, [body["message"], *details]))
        words = words.replace(self._token, "…")[:500] or f"HTTP {status}"
        if status in (403, 429):
            wait, reset = (
                reply.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset")
            )
            is_spent = reply.headers.get("x-ratelimit-remaining") == "0"
            if wait.isdecimal():
                return self._rest(float(wait))
            if is_spent and reset.isdecimal():
                return self._rest(float(reset) - time.time())
            if wait or is_spent or status == 429 or "rate limit" in words:
                return self._rest(_UNSTATED_REST_SECONDS)
        if status == 401:
            return GitHubAway(
                "GitHub does not accept the token. Give another: `dalang github login`"
            )
        if status >= 500:
            return GitHubAway(f"GitHub is in trouble (HTTP {status}).")
        if status == 404:
            words = f"{reply.url.path} does not exist, or the token may not see it"
        return GitHubRefused(f"GitHub refused: {words.rstrip('.')}.", status)

    def _not_github(self) -> GitHubAway:
        return GitHubAway(f"{self._api_url} does not answer as GitHub's API does.")

    def _rest(self, seconds: float) -> GitHubAway:
        self._resting_until = time.time() + min(
            max(seconds, _LEAST_REST_SECONDS), _MOST_REST_SECONDS
        )
        return self._resting()

    def _resting(self) -> GitHubAway:
        until = time.strftime("%H:%M UTC", time.gmtime(self._resting_until))
        return GitHubAway(f"GitHub's rate limit is used up. Dalang asks again after {until}.")


def _checked(reply: object, kind: type | UnionType = dict) -> Any:
    """gidgethub returns a body that is not JSON as text, and an empty one as None."""
    if not isinstance(reply, kind):
        raise TypeError
    return reply
