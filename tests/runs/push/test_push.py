import threading
from collections.abc import Iterator
from pathlib import Path

import httpx2
import jwt
import pytest
from py_vapid import Vapid02

from tests.runs.push.push_service import PushService
from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.waiting import wait_for

DEVICES = ("phone", "away", "gone", "refused", "signed-out")


@pytest.fixture
def service(tmp_path: Path) -> Iterator[PushService]:
    with PushService(tmp_path) as running:
        threading.Thread(target=running.serve_forever, args=[0.05]).start()
        yield running
        running.shutdown()


def signed_in(server: Server) -> httpx2.Client:
    browser, token = server.client(), server.post("/auth/links")["url"].partition("#")[2]
    browser.post("/api/auth/redeem", json={"token": token}).raise_for_status()
    return browser


def test_questions_and_failures_reach_each_signed_in_browser(
    service: PushService, new_server: Server, repo: Repo
) -> None:
    new_server.env["SSL_CERT_FILE"] = str(service.certificate)
    new_server.configure(server={"public_url": "https://desk.example.com:8443"})
    server = new_server.start()
    browsers = {device: signed_in(server) for device in DEVICES}
    for email in ("stays@example.com", "demoted@example.com"):
        login = {"email": email, "password": "long enough"}
        server.post("/users", **login, role="admin")
    browsers["demoted"] = server.client()
    browsers["demoted"].post("/api/auth/login", json=login)
    for device, browser in browsers.items():
        browser.put("/api/push", json=service.subscription(device)).raise_for_status()
    browsers["signed-out"].post("/api/auth/logout")
    server.call("PATCH", f"/users/{email}", json={"role": "user"})
    service.statuses = {"away": 503, "gone": 410, "refused": 403}
    project = server.add_project(repo)

    server.finish_task(project, "true")
    task = server.start_task(project, 'dalang ask "Which colour? é"; exit 3', title="🎨" * 1000)
    (asked,) = wait_for(lambda: service.notices("phone"))
    assert (asked["body"], asked["url"]) == ("Which colour? é", f"/tasks/{task['id']}")
    assert service.authorization.endswith(browsers["phone"].get("/api/push").json()["public_key"])
    assert Vapid02.verify(service.authorization)
    assert (server.home.root / "push.key").stat().st_mode & 0o777 == 0o600
    wait_for(lambda: not browsers["gone"].get("/api/push").json()["subscribed"])
    assert "403" in wait_for(lambda: browsers["refused"].get("/api/push").json()["problem"])
    assert "403" in str(server.get("/notifications"))
    signed = service.authorization.partition("t=")[2].partition(",")[0]
    claims = jwt.decode(signed, options={"verify_signature": False})
    assert claims["sub"] == "https://desk.example.com"

    server.post(f"/questions/{server.get('/questions')[0]['id']}/answer", answers=["Blue"])
    failed = wait_for(lambda: service.notices("phone")[1:])
    assert "exit" in failed[0]["body"].lower()

    # What could not be sent outlives the server, but a question that is settled is not sent late.
    wait_for(lambda: failed[0] in service.notices("away", 503))
    server.kill()
    service.statuses = {}
    server.start()
    assert wait_for(lambda: service.notices("away")) == failed
    assert service.notices("phone") == [asked, *failed]
    ended = ("gone", "signed-out", "demoted")
    assert [post[0] for post in service.posts if post[0] in ended] == ["gone"]
    assert str(service.server_port) + "/" not in str(server.log())


def test_a_subscription_needs_https_a_real_key_and_a_browser(
    service: PushService, server: Server
) -> None:
    browser, good = signed_in(server), service.subscription("phone")
    plain = good["endpoint"].replace("https", "http")
    for bad in ({"endpoint": plain}, {"p256dh": "A" * 87}, {"auth": "short"}):
        refusal = browser.put("/api/push", json=good | bad).json()["error"]
        assert refusal["message"].startswith(next(iter(bad)))
    assert "browser's login" in server.refusal("PUT", "/push", **good)["message"]

    browser.put("/api/push", json=good)
    assert browser.get("/api/push").json()["subscribed"]
    browser.delete("/api/push")
    assert not browser.get("/api/push").json()["subscribed"]
