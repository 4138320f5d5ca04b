"""An end user reaches their own business, and nothing else."""

import re

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.gateway import Handler, code, host_token, public_url, serving

SIGNING_IN = {"/api/auth/status", "/api/auth/login", "/api/auth/logout", "/api/auth/password"}


def test_no_control_route_is_public_or_open_to_a_user(gateway, person):
    user = gateway.client(host_token(person.id))
    for path, methods in gateway.get("/openapi.json")["paths"].items():
        if path in SIGNING_IN or re.match(r"/api/(v1|portal|help)/(?!admin)|/v1/agent/", path):
            continue
        concrete = re.sub(r"\{\w+\}", "x", path)
        for method in methods:
            body = {"json": {}} if method != "get" else {}
            assert gateway.http.request(method, person.url + concrete, **body).status_code == 404, (
                path
            )
            if path not in ("/api/health", "/api/guide"):
                assert user.request(method, concrete, **body).status_code in (403, 422), path
    for path in ("/index.html", "/tasks", "/api/openapi.json", "/assets/%2E%2E/index.html"):
        assert gateway.http.get(person.url + path).status_code == 404
    assert gateway.http.get(person.url).headers["location"] == "/assistant"
    assert gateway.http.get(f"{person.url}/api/v1/chat").status_code == 401
    assert user.get("/api/v1/me").json()["user_id"] == person.id


def test_logins_cookies_and_other_sites(gateway):
    url, browser = public_url(gateway), gateway.client()
    for role in ("admin", "user"):
        login = {"email": f"{role}@example.com", "password": "long enough"}
        added = gateway.post("/users", role=role, **login)
        reply = browser.post(f"{url}/api/auth/login", json=login)
        assert reply.status_code == {"admin": 401, "user": 204}[role]
    assert browser.get(f"{url}/api/v1/me").json()["user_id"] == added["id"]
    assert browser.get("/api/v1/me").status_code == 401  # each origin has its own cookie
    token = gateway.post("/tokens", name="app", user=login["email"])["token"]

    site, bearer = {"Origin": "https://app.example"}, {"Authorization": f"Bearer {token}"}
    assert code(browser.get(f"{url}/api/v1/me", headers=site | bearer)) == (403, "bad_origin")
    gateway.configure(public={"allowed_origins": ["https://App.example"]})
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,content-type",
    }
    assert browser.options(f"{url}/api/v1/chat", headers=site | asking).status_code == 200
    reply = browser.get(f"{url}/api/v1/me", headers=site | bearer)
    assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (
        200,
        site["Origin"],
    )
    assert browser.get(f"{url}/api/v1/me", headers=site).status_code == 401


class KeySet(Handler):
    def do_GET(self):
        self.reply(200, {"keys": self.server.keys})


def test_a_host_applications_tokens(gateway, person):
    def status(token):
        return person.http.get("/chat", headers={"Authorization": f"Bearer {token}"}).status_code

    claims = {"sub": person.id, "exp": 2**32}
    assert status(host_token(int(person.id))) == 200
    for bad in (
        host_token(person.id, exp=1),
        host_token(person.id, "another-secret" * 3),
        host_token(person.id, aud="another-service"),
        jwt.encode(claims, None, "none"),
        person.get("/realtime/token")["token"],
        person.provisioned["internal_token"],
        "a.b.c",
    ):
        assert status(bad) == 401

    theirs, other = (ec.generate_private_key(ec.SECP256R1()) for _ in "12")
    published = jwt.algorithms.ECAlgorithm.to_jwk(theirs.public_key(), as_dict=True) | {"kid": "1"}
    with serving(KeySet, keys=[published]) as host:
        gateway.configure(assistant={"jwks_url": host.url, "jwt_secret": ""})
        assert status(jwt.encode(claims, theirs, "ES256", {"kid": "1"})) == 200
        assert status(jwt.encode(claims, other, "ES256", {"kid": "1"})) == 401
        assert status(host_token(person.id)) == 401
