import re
import socket
from datetime import UTC, datetime, timedelta

from dalang.core.areas import plugins_of
from dalang.core.routing import ROUTERS
from dalang.core.throttle import Throttle
from dalang.server import AREAS
from tests.support.gateway import code
from tests.support.help_desk import PNG

SCRIPT = b"<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>"


def stored(server):
    return set((server.home.root / "tickets").glob("*"))


def test_each_origin_serves_only_its_own(gateway, desk):
    _, secret = desk.file()
    owner = {"Authorization": f"Bearer {gateway.token}"}
    for origin, other in ((desk.public, "control"), (gateway.http, "public")):
        routers = [each for each in plugins_of(AREAS).get(ROUTERS) if each.origin == other]
        for route in (route for router in routers for route in router.declared):
            path = re.sub(r"\{.*?\}", desk.project, route.path)
            assert origin.request(route.method, path, headers=owner).status_code == 404, path
    for page in ("/help", f"/help/{desk.project}", "/help.html"):
        assert gateway.http.get(page).status_code == 404
    for page in ("/triage", "/team", "/index.html", "/api/openapi.json"):
        assert desk.public.get(page).status_code == 404
    foreign = desk.public.post(
        desk.tickets, data={"title": "x"}, headers={"Origin": "https://a.example"}
    )
    assert code(foreign) == (403, "bad_origin")

    assert desk.status(secret[:-1])["error"]["code"] == "ticket_not_found"
    desk.set(help_center=False)
    off, unknown = (desk.public.get(f"/api/help/projects/{name}") for name in (desk.project, "x"))
    assert (off.status_code, off.text) == (404, unknown.text)
    assert code(desk.send()) == (404, "help_center_not_found")
    assert desk.status(secret) == off.json()
    assert secret not in str(gateway.log())


def test_attachments_are_known_by_content_and_cannot_run(gateway, desk):
    before = stored(gateway)
    for name, content in {
        "a.svg": SCRIPT,
        "a.html": SCRIPT,
        "a.png": SCRIPT,
        "a.pdf": SCRIPT + b"%PDF-",
        "a.jpg": PNG,
        "a.txt": PNG,
        "png": PNG,
    }.items():
        refused = desk.send(files=[("good.png", PNG), (name, content, "image/png")])
        assert code(refused) == (422, "unsupported_file"), name
    assert (stored(gateway), desk.listed()) == (before, [])

    files = [("../../page.html.txt", SCRIPT, "text/html"), ("x\u202egnp.GIF", b"GIF89a" + SCRIPT)]
    ticket, _ = desk.file(files=files)
    served = {}
    for each in gateway.get(ticket)["attachments"]:
        path = f"/api{ticket}/attachments/{each['id']}"
        headers = gateway.http.get(path).headers
        served[each["name"]] = headers["Content-Type"]
        assert headers["Content-Disposition"].startswith("attachment;")
        assert headers["Content-Security-Policy"] == "default-src 'none'; sandbox"
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert (desk.public.get(path).status_code, gateway.client().get(path).status_code) == (
            404,
            401,
        )
    assert served == {"page.html.txt": "text/plain; charset=utf-8", "xgnp.GIF": "image/gif"}
    assert len(stored(gateway) - before) == 2
    gateway.call("DELETE", ticket)
    assert stored(gateway) == before
    assert desk.send().json()["number"] == 2


def answer_to_headers(desk, length, address):
    """The status that a request gets although none of its body is ever sent."""
    url = desk.public.base_url
    head = (
        f"POST {desk.tickets} HTTP/1.1\r\nHost: localhost\r\nX-Forwarded-For: {address}\r\n"
        f"Content-Type: multipart/form-data; boundary=b\r\nContent-Length: {length}\r\n\r\n"
    )
    with socket.create_connection((url.host, url.port), timeout=45) as connection:
        connection.sendall(head.encode())
        return int(connection.recv(100).split()[1])


def test_oversized_mistyped_and_flooding_submissions_are_refused(gateway, desk):
    before = stored(gateway)
    assert answer_to_headers(desk, 11 * 2**20, "192.0.2.1") == 413
    assert desk.send(files=[("a.txt", b"a" * (5 * 2**20 + 1))] * 2).status_code == 413
    assert "Too many files" in desk.send(files=[("a.png", PNG)] * 6).text
    assert "body is too long" in desk.send(body="a" * 15_001).text
    assert "title: must not be empty" in desk.send(title=" \u200b").text
    assert "state is not a known key" in desk.send(state="accepted").text
    assert "kind" in desk.send(kind="goal").text
    assert "form data" in desk.public.post(desk.tickets, json={"title": "x"}).text
    gateway.configure(tickets={"tries_per_hour": 2, "per_day": 3, "stored_mib": 0})
    assert "no room" in desk.send(files=[("a.png", PNG)]).text
    assert (stored(gateway), desk.listed()) == (before, [])

    tries = [desk.send(address=f"2001:db8:ffff::{last}").status_code for last in (1, 2, 3)]
    assert tries == [201, 201, 429]
    assert answer_to_headers(desk, 2**20, "2001:db8:ffff::4") == 429
    assert desk.send().status_code == 201
    assert answer_to_headers(desk, 2**20, "192.0.2.2") == 429
    told = [each for each in gateway.get("/notifications") if each["project_id"] == desk.project]
    assert 0 < len(told) < len(desk.listed())


def test_a_throttle_forgets_tries_as_they_age():
    now = datetime(2027, 1, 1, tzinfo=UTC)
    throttle = Throttle(lambda: now, timedelta(hours=1))
    tries = ["192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2"]
    assert [throttle.admits(address, 1) for address in tries] == [True, False, True]
    now += timedelta(minutes=61)
    assert throttle.admits("192.0.2.1", 1)
