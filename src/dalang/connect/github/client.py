"""githubkit, with its failures in Dalang's words. This is slow to import: see `login.connect`."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

import httpx
from githubkit import GitHub, Response
from githubkit.cache import MemCacheStrategy
from githubkit.exception import RateLimitExceeded, RequestError, RequestFailed
from githubkit.hishel import AsyncMemoryStorage
from githubkit.throttling import LocalThrottler

from dalang import __version__
from dalang.connect.github.errors import GitHubAway, GitHubError, GitHubRefused

if TYPE_CHECKING:
    from githubkit_schemas.v2022_11_28.rest import RestNamespace

J = TypeVar("J")
T = TypeVar("T")

MOST_ITEMS = 3000
_SECONDS = 30
_AT_ONCE = 4
_CACHED_SECONDS = 6 * 3600
_LEAST_REST_SECONDS = 1
_UNSTATED_REST_SECONDS = 60
_LARGEST_DOWNLOAD = 100 * 2**20


class _ForgettingCache(MemCacheStrategy):
    """Replies are kept for their ETags. githubkit's own cache would keep them for ever."""

    def __init__(self) -> None:
        super().__init__()
        self._replies = AsyncMemoryStorage(default_ttl=_CACHED_SECONDS, keep_unclosed=True)

    async def get_async_hishel_storage(self) -> AsyncMemoryStorage:
        return self._replies


class Client:
    """Replies are plain JSON: a generated model refuses any value newer than itself."""

    def __init__(self, api_url: str, token: str) -> None:
        shared: dict[str, Any] = {
            "base_url": api_url,
            "user_agent": f"Dalang/{__version__}",
            "timeout": _SECONDS,
            "ssl_verify": httpx.create_ssl_context(),
            "throttler": LocalThrottler(_AT_ONCE),
            "auto_retry": False,  # it would send a POST twice, and sleep through a rate limit
        }
        self._github = GitHub(token, cache_strategy=_ForgettingCache(), **shared)
        self._uncached = GitHub(token, http_cache=False, **shared)
        self._api_url, self._token, self._resting_until = api_url, token, 0.0
        # The later version of the API no longer names a pull request's merge commit.
        self.rest: RestNamespace = self._github.rest("2022-11-28")

    async def one(self, request: Callable[[], Awaitable[Response[Any, J]]]) -> J:
        async with self._translating():
            return (await request()).json()

    async def every(
        self, request: Callable[..., Awaitable[Response[Any, list[T]]]], **arguments: object
    ) -> list[T]:
        return await self.every_within(request, list, **arguments)

    async def every_within(
        self,
        request: Callable[..., Awaitable[Response[Any, J]]],
        items: Callable[[J], list[T]],
        **arguments: object,
    ) -> list[T]:
        """All pages of a list that is part of each reply, up to `MOST_ITEMS`."""
        found: list[T] = []
        async with self._translating():
            pages: AsyncIterator[T] = self._github.rest.paginate(
                request, lambda reply: items(reply.json()), per_page=100, **arguments
            )
            async for item in pages:
                found.append(item)
                if len(found) == MOST_ITEMS:
                    break
        return found

    async def tail(self, path: str, size: int) -> str:
        """The end of a download, such as a log. A redirect elsewhere gets no token."""
        end, total = b"", 0
        async with self._translating(), self._uncached as github:
            async for chunk in (await github.arequest("GET", path, stream=True)).aiter_bytes():
                end, total = (end + chunk)[-size:], total + len(chunk)
                if total > _LARGEST_DOWNLOAD:
                    return ""
        return end.decode(errors="replace")

    @asynccontextmanager
    async def _translating(self) -> AsyncIterator[None]:
        if time.time() < self._resting_until:
            raise self._resting()
        try:
            yield
        except RateLimitExceeded as limit:
            raise self._rest(limit.retry_after.total_seconds()) from None
        except RequestFailed as failure:
            raise self._explained(failure.response) from None
        except (RequestError, httpx.HTTPError) as error:
            cause = type(getattr(error, "exc", error)).__name__
            raise GitHubAway(f"Cannot reach {self._api_url} ({cause}).") from None
        except ValueError:
            raise GitHubAway(f"{self._api_url} does not answer as GitHub's API does.") from None

    def _explained(self, reply: Response[Any]) -> GitHubError:
        status, words = reply.status_code, ""
        with suppress(ValueError, AttributeError, KeyError, TypeError):
            body = reply.json()
            details = (
                e if isinstance(e, str) else e.get("message") for e in body.get("errors", [])
            )
            words = ": ".join(filter(None, [body["message"], *details]))
        words = words.replace(self._token, "…")[:500] or f"HTTP {status}"
        if status == 429 or (status == 403 and "rate limit" in words):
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

    def _rest(self, seconds: float) -> GitHubAway:
        self._resting_until = time.time() + max(seconds, _LEAST_REST_SECONDS)
        return self._resting()

    def _resting(self) -> GitHubAway:
        until = time.strftime("%H:%M UTC", time.gmtime(self._resting_until))
        return GitHubAway(f"GitHub's rate limit is used up. Dalang asks again after {until}.")
