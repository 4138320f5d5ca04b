from concurrent.futures import ThreadPoolExecutor

import pytest

from dalang.base.accounts.sign_in import Browser, redeem_link
from dalang.core.errors import Unauthenticated
from tests.support.in_process import app_at

ADMIN = {"email": "admin@example.com", "password": "correct horse"}


def link_token(server):
    return server.post("/auth/links")["url"].partition("#")[2]


def test_a_link_signs_one_browser_in_once(server):
    token, browser = link_token(server), server.client()
    assert server.client(token).get("/api/tasks").status_code == 401

    redeemed = browser.post("/api/auth/redeem", json={"token": token})

    assert {"HttpOnly", "SameSite=strict"} <= set(redeemed.headers["set-cookie"].split("; "))
    assert browser.get("/api/auth/status").json()["is_admin"]
    assert server.client().post("/api/auth/redeem", json={"token": token}).status_code == 401
    (session,) = browser.cookies.values()
    browser.post("/api/auth/logout")
    assert server.client(session).get("/api/tasks").status_code == 401


async def test_a_link_expires(own_server):
    token = link_token(own_server)
    own_server.stop()
    async with app_at(own_server.home, days_later=16 / 1440).running(reconcile=False) as app:
        with pytest.raises(Unauthenticated, match="expired"):
            await app.db.write(redeem_link, token, Browser("here"))


def test_the_first_admin_needs_the_console_and_logins_are_throttled(own_server):
    server, stranger = own_server, own_server.client()
    assert stranger.post("/api/auth/setup", json=ADMIN).status_code == 401
    with ThreadPoolExecutor(3) as pool:
        replies = pool.map(lambda _: server.http.post("/api/auth/setup", json=ADMIN), range(3))
    assert sorted(reply.status_code for reply in replies) == [201, 409, 409]

    def log_in(**changes):
        return stranger.post("/api/auth/login", json=ADMIN | changes)

    assert log_in(password="wrong").json() == log_in(email="nobody@example.com").json()
    assert log_in(email=" Admin@Example.COM ").status_code == 204
    assert stranger.get("/api/auth/status").json()["name"] == ADMIN["email"]
    assert [log_in(password="wrong").status_code for _ in range(8)] == [401] * 7 + [429]
    stored = b"".join(file.read_bytes() for file in server.home.root.glob("dalang.db*"))
    assert b"argon2id" in stored
    assert not any(s.encode() in stored for s in (ADMIN["password"], *stranger.cookies.values()))


def test_a_token_does_only_what_it_was_given_until_revoked(server, project):
    issued = server.post("/tokens", name="filer", capabilities=["TASKS:WRITE"])
    client = server.client(issued["token"])

    def add(**fields):
        return client.post("/api/tasks", json={"project": project, "title": "x", **fields})

    assert add().json()["author"] == "token:filer"
    for dangerous in ({"start": True}, {"verify": "true"}, {"land_when_done": True}):
        assert add(**dangerous).status_code == 403
    assert "tasks:read" in client.get("/api/tasks").json()["error"]["message"]
    assert client.post("/api/auth/links").status_code == 403
    assert "token" not in server.get("/tokens")[-1]
    server.call("DELETE", f"/tokens/{issued['id']}")
    assert add().status_code == 401


def test_a_users_token_has_that_users_role_and_no_more(server):
    def client_of(role, **token):
        email = f"{role}{len(server.get('/users'))}@example.com"
        server.post("/users", email=email, password="long enough", role=role)
        return server.client(server.post("/tokens", name="t", user=email, **token)["token"])

    assert client_of("admin").get("/api/users").status_code == 200
    assert client_of("client").get("/api/tasks").status_code == 403
    assert client_of("user", capabilities=["tasks:read"]).get("/api/tasks").status_code == 403
    assert "could do nothing" in server.refusal("POST", "/tokens", name="empty")["message"]
