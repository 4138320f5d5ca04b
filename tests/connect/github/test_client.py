"""What the client makes of each kind of reply. No request leaves this process."""

from functools import partial
from types import SimpleNamespace

import httpx2
import pytest
from httpx2 import Response

from dalang.connect.github import client as module
from dalang.connect.github.api import Client, GitHubAway, GitHubRefused

API, TOKEN = "https://github.example/api/v3", "stand-in-token"
ELSEWHERE = [
    "https://other.example/api/v3/more",
    "https://github.example:8443/api/v3/more",
    "http://github.example/api/v3/more",
]
CALLS = {
    "get": lambda client: client.get("/things"),
    "post": lambda client: client.post("/things", name="a"),
    "patch": lambda client: client.patch("/things", name="a"),
    "every": lambda client: client.every("/things"),
}


@pytest.fixture
def github(monkeypatch):
    """It gives its `replies` in turn. The client's clock is `now`."""
    github = SimpleNamespace(replies=[], requests=[], now=1_800_000_000)

    def answer(request):
        github.requests.append(request)
        if isinstance(reply := github.replies.pop(0), Exception):
            raise reply
        return reply

    mocked = partial(httpx2.AsyncClient, transport=httpx2.MockTransport(answer))
    monkeypatch.setattr(httpx2, "AsyncClient", mocked)
    clock = SimpleNamespace(**vars(module.time) | {"time": lambda: github.now})
    monkeypatch.setattr(module, "time", clock)
    github.client = Client(API, TOKEN)
    return github


def page(items, then=None):
    return Response(200, json=items, headers={"Link": f'<{then}>; rel="next"'} if then else {})


def tokens_sent(github):
    return [TOKEN in request.headers.get("Authorization", "") for request in github.requests]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Response(401, json={"message": "Bad credentials"}), "dalang github login"),
        (Response(500), "HTTP 500"),
        (Response(502, html="<h1>Unicorn!</h1>"), "HTTP 502"),
        (httpx2.ConnectError("refused"), "Cannot reach"),
        (httpx2.ReadTimeout("slow"), "Cannot reach"),
    ],
)
async def test_a_post_that_may_work_later_is_not_sent_twice(github, reply, words):
    github.replies.append(reply)
    with pytest.raises(GitHubAway, match=words):
        await github.client.post("/things", name="a")
    assert len(github.requests) == 1


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (403, {"json": {"message": "Not accessible."}}, "Not accessible"),
        (403, {"html": "<h1>Blocked</h1>"}, "HTTP 403"),
        (400, {"json": ["odd"]}, "HTTP 400"),
        (400, {"json": {"message": f"Not {TOKEN}"}}, "Not …"),
        (400, {"json": {"message": "x" * 900}}, "x" * 500),
        (404, {}, "/api/v3/things does not exist, or the token may not see it"),
        (422, {"json": {"message": "Bad", "errors": ["a", {"message": "b"}, {}]}}, "Bad: a: b"),
    ],
    ids=["words", "page", "list", "token", "long", "absent", "details"],
)
async def test_a_refusal_gives_its_cause(github, status, body, words):
    github.replies.append(Response(status, **body))
    with pytest.raises(GitHubRefused) as raised:
        await github.client.get("/things")
    assert (raised.value.http_status, raised.value.message) == (status, f"GitHub refused: {words}.")


@pytest.mark.parametrize("status", [403, 429])
@pytest.mark.parametrize(
    ("headers", "message", "seconds"),
    [
        ({"Retry-After": "120"}, "", 120),
        ({"Retry-After": "0"}, "", 1),
        ({"Retry-After": "9" * 30}, "", 3600),
        ({"Retry-After": "Fri, 15 Jan 2027 08:01:00 GMT"}, "", 60),
        ({"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1800000900"}, "", 900),
        ({"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "5"}, "", 1),
        ({"X-RateLimit-Remaining": "0"}, "", 60),
        ({"X-RateLimit-Remaining": "7"}, "You have exceeded a secondary rate limit", 60),
    ],
)
async def test_nothing_is_sent_until_a_rate_limit_ends(github, status, headers, message, seconds):
    github.replies += [Response(status, headers=headers, json={"message": message}), page({})]
    for later in (0, seconds - 0.5):
        github.now += later
        with pytest.raises(GitHubAway, match=r"rate limit .* after \d\d:\d\d UTC"):
            await github.client.get("/things")
    assert len(github.requests) == 1
    github.now += 0.5
    assert await github.client.get("/things") == {}


async def test_a_bare_429_is_a_rate_limit(github):
    github.replies.append(Response(429))
    with pytest.raises(GitHubAway, match="rate limit"):
        await github.client.get("/things")


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    "body",
    [
        {"html": "<form>Sign in to the proxy</form>"},
        {"text": "OK"},
        {"content": b"{", "headers": {"Content-Type": "application/json"}},
        {"headers": {"Content-Type": "application/json"}},
        {"json": 7},
    ],
    ids=["page", "text", "cut", "empty", "number"],
)
async def test_a_success_that_is_not_githubs_is_no_answer(github, call, body):
    github.replies.append(Response(200, **body))
    with pytest.raises(GitHubAway, match="does not answer as GitHub's API does"):
        await CALLS[call](github.client)


async def test_a_moved_repository_gets_the_token_and_the_body(github):
    github.replies += [Response(307, headers={"Location": f"{API}/moved"}), page({"id": 1})]
    assert await github.client.post("/things", name="a") == {"id": 1}
    assert (tokens_sent(github), github.requests[1].content) == ([True, True], b'{"name": "a"}')


@pytest.mark.parametrize("address", ELSEWHERE)
async def test_a_redirect_to_another_host_gets_no_token(github, address):
    github.replies += [Response(302, headers={"Location": address}), Response(200, text="A log")]
    assert await github.client.tail("/log", 3) == "log"
    assert tokens_sent(github) == [True, False]


@pytest.mark.parametrize("address", ELSEWHERE)
async def test_a_next_link_to_another_host_gets_no_token(github, address):
    github.replies += [page([{"id": 1}], then=address), page([])]
    await github.client.every("/things")
    assert tokens_sent(github) == [True, False]


@pytest.mark.parametrize("label", ["{bug}", "good first issue", "c++ & {?x}#1", "größe"])
async def test_a_label_is_sent_as_it_is_written(github, label):
    github.replies.append(page([]))
    await github.client.every("/issues", labels=label)
    assert dict(github.requests[0].url.params) == {"per_page": "100", "labels": label}


async def test_paging_stops_at_the_limit(github):
    github.replies += [page({"runs": [{}] * 100}, then=f"{API}/more") for _ in range(31)]
    assert len(await github.client.every("/things", within="runs")) == module.MOST_ITEMS
    assert tokens_sent(github) == [True] * 30


async def test_an_unchanged_page_comes_from_the_cache_with_its_next_link(github):
    first = page([{"id": 1}], then=f"{API}/more")
    first.headers["ETag"] = '"one"'
    github.replies += [first, page([]), Response(304), page([{"id": 2}])]
    await github.client.every("/things")
    assert await github.client.every("/things") == [{"id": 1}, {"id": 2}]
    assert github.requests[2].headers["If-None-Match"] == '"one"'


async def test_a_304_that_was_not_asked_for_is_no_answer(github):
    github.replies.append(Response(304))
    with pytest.raises(GitHubAway, match="does not answer"):
        await github.client.get("/things")


async def test_a_download_over_the_limit_is_given_up(github, monkeypatch):
    monkeypatch.setattr(module, "_LARGEST_DOWNLOAD", 4)
    github.replies.append(Response(200, text="A long log"))
    assert await github.client.tail("/log", 3) == ""
