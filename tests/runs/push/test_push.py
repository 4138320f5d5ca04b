import threading
from collections.abc import Iterator
from pathlib import Path

import httpx2
import jwt
import pytest
from py_vapid import Vapid02

from tests.runs.push.push_service import PushService
from tests.support.server import Server
from tests.support.waiting import wait_for

ASK_THEN_FAIL = 'dalang ask "Which colour? é"; exit 3'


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


@pytest.fixture
def server(service: PushService, new_server: Server) -> Server:
    new_server.env["SSL_CERT_FILE"] = str(service.certificate)
    new_server.configure(server={"public_url": "https://desk.example.com:8443"})
    return new_server.start()


def subscribed(service: PushService, browser: httpx2.Client, device: str) -> httpx2.Client:
    browser.put("/api/push", json=service.subscription(device)).raise_for_status()
    return browser


def test_a_question_reaches_a_browser_signed(
    service: PushService, server: Server, project: str
) -> None:
    phone = subscribed(service, signed_in(server), "phone")
    server.finish_task(project, "true")
    task = server.start_task(project, ASK_THEN_FAIL, title="🎨" * 1000)
    (asked,) = wait_for(lambda: service.notices("phone"))
    assert (asked["body"], asked["url"]) == ("Which colour? é", f"/tasks/{task['id']}")
    assert service.authorization.endswith(phone.get("/api/push").json()["public_key"])
    assert Vapid02.verify(service.authorization)
    assert (server.home.root / "push.key").stat().st_mode & 0o777 == 0o600
    signed = service.authorization.partition("t=")[2].partition(",")[0]
    claims = jwt.decode(signed, options={"verify_signature": False})
    assert claims["sub"] == "https://desk.example.com"


def test_a_browser_that_is_gone_or_lost_its_access_gets_no_more(
    service: PushService, server: Server, project: str
) -> None:
    devices = ("phone", "gone", "refused", "signed-out")
    browsers = {each: subscribed(service, signed_in(server), each) for each in devices}
    for email in ("stays@example.com", "demoted@example.com"):
        login = {"email": email, "password": "long enough"}
        server.post("/users", **login, role="admin")
    (demoted := server.client()).post("/api/auth/login", json=login)
    subscribed(service, demoted, "demoted")
    browsers["signed-out"].post("/api/auth/logout")
    server.call("PATCH", f"/users/{email}", json={"role": "user"})
    service.statuses = {"gone": 410, "refused": 403}

    server.start_task(project, "exit 3")
    wait_for(lambda: not browsers["gone"].get("/api/push").json()["subscribed"])
    assert "403" in wait_for(lambda: browsers["refused"].get("/api/push").json()["problem"])
    assert "403" in str(server.get("/notifications"))
    server.start_task(project, "exit 3")
    wait_for(lambda: service.notices("phone")[1:])

    ended = ("gone", "signed-out", "demoted")
    assert [post[0] for post in service.posts if post[0] in ended] == ["gone"]
    assert str(service.server_port) + "/" not in str(server.log())


def test_what_is_unsent_outlives_the_server_but_for_a_settled_question(
    service: PushService, server: Server, project: str
) -> None:
    for device in ("phone", "away"):
        subscribed(service, signed_in(server), device)
    service.statuses = {"away": 503}
    server.start_task(project, ASK_THEN_FAIL)
    (asked,) = wait_for(lambda: service.notices("phone"))
    server.post(f"/questions/{server.get('/questions')[0]['id']}/answer", answers=["Blue"])
    failed = wait_for(lambda: service.notices("phone")[1:])
    assert "exit" in failed[0]["body"].lower()

    wait_for(lambda: failed[0] in service.notices("away", 503))
    server.kill()
    service.statuses = {}
    server.start()
    assert wait_for(lambda: service.notices("away")) == failed
    # The kill may come before a delivery is recorded. Then it goes again, under the same tag.
    assert service.notices("phone") in ([asked, *failed], [asked, *failed, *failed])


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
