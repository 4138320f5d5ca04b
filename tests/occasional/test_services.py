"""Dalang with the real programs that its docs put in front of it and beside it."""

import json
import re

import httpx2
import pytest
from playwright.sync_api import expect

from tests.occasional.programs import desktop, running
from tests.support.gateway import host_token, open_gateway
from tests.support.programs import free_port
from tests.support.waiting import wait_for

pytestmark = pytest.mark.timeout(600)

ECHO = 'echo ready; while read word; do echo "heard $word"; done'
CADDYFILE = """\
{{
    admin off
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
}}
{url} {{
    tls internal
    reverse_proxy 127.0.0.1:{port}
}}
"""


def test_terminals_and_events_through_caddy_with_tls(new_server, repo, chromium_tab, tmp_path):
    server, tab, url = new_server, chromium_tab, f"https://dalang.localhost:{(port := free_port())}"
    server.configure(server={"public_url": url})
    project = server.start().add_project(repo)
    (tmp_path / "Caddyfile").write_text(CADDYFILE.format(url=url, port=server.port))

    def types(word):
        tab.page.locator(".xterm-screen").click()
        tab.page.keyboard.type(word)
        tab.wait_terminal(word)  # an Enter that is typed in an outage is held back
        tab.page.keyboard.press("Enter")
        tab.wait_terminal(f"heard {word}")

    with running(["caddy", "run"], tmp_path, port) as log:
        wait_for(lambda: "certificate obtained" in log.read_text(), log.read_text)
        tab.page.goto(server.call("POST", "/auth/links", params={"public": True})["url"])
        expect(tab.page.get_by_role("navigation", name="Main")).to_be_visible()
        assert [cookie["secure"] for cookie in tab.page.context.cookies()] == [True]

        task = server.start_task(project, ECHO, title="Told by an event")
        tab.page.get_by_role("main").get_by_role("link", name=task["title"]).first.click()
        tab.wait_terminal("ready")
        types("before")

        tab.expected += ["WebSocket connection", "502"]
        server.restart()
        types("after")
        server.post(f"/tasks/{task['id']}/cancel")
        tab.wait_status("Cancelled")

        tab.expected += ["401"]
        server.call("DELETE", f"/sessions/{server.get('/sessions')[0]['id']}")
        expect(tab.page.get_by_role("navigation", name="Main")).to_be_hidden()
        tab.page.goto("about:blank")


def test_prometheus_scrapes_with_a_token_until_it_is_revoked(own_server, repo, tmp_path):
    server, port = own_server, free_port()
    server.finish_task(server.add_project(repo), "touch a")
    made = server.cli("token", "add", "prometheus", "--can", "metrics:read")
    (tmp_path / "dalang.token").write_text(made.stdout)
    job = {
        "job_name": "dalang",
        "scrape_interval": "1s",
        "authorization": {"credentials_file": "dalang.token"},
        "static_configs": [{"targets": [f"127.0.0.1:{server.port}"]}],
    }
    (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))

    def values(query):
        url = f"http://127.0.0.1:{port}/api/v1/query"
        reply = httpx2.get(url, params={"query": query}, trust_env=False)
        found = reply.json()["data"]["result"] if reply.is_success else []
        return [each["value"][1] for each in found]

    with running(["prometheus", f"--web.listen-address=127.0.0.1:{port}"], tmp_path, port):
        wait_for(lambda: values('dalang_tasks{stage="done"}') == ["1"])
        wait_for(lambda: values("histogram_quantile(0.5, dalang_http_response_seconds_bucket)"))
        server.call("DELETE", f"/tokens/{server.get('/tokens')[0]['id']}")
        wait_for(lambda: values("up") == ["0"])


def test_the_remote_screen_on_tigervnc(
    new_server, user_machine, new_person, chromium_tab, tmp_path
):
    tab, port = chromium_tab, free_port()
    gateway = open_gateway(new_server, user_machine.url, language="English")
    person = new_person(gateway, vnc_url=f"ws://127.0.0.1:{port}/websockify")
    (secret := tmp_path / "vnc.secret").write_text(person.provisioned["vnc_secret"])
    tokens = ["--token-plugin", "JWTTokenApi", "--token-source", secret]

    with (
        desktop(tmp_path, 5901, "1024x600") as display,  # every token names this port
        running(["websockify", *tokens, f"127.0.0.1:{port}"], tmp_path, port),
        running(
            ["stdbuf", "-oL", "xev", "-geometry", "1024x600"], tmp_path, DISPLAY=display
        ) as log,
    ):
        wait_for(lambda: "MapNotify" in log.read_text(), log.read_text)
        tab.page.set_extra_http_headers({"Authorization": f"Bearer {host_token(person.id)}"})
        tab.page.goto(f"{person.url}/assistant#Screen")
        tab.sees("Live")
        canvas = tab.page.locator(".remote-screen canvas")
        pixel = "canvas => [...canvas.getContext('2d').getImageData(900, 500, 1, 1).data]"
        wait_for(lambda: canvas.evaluate(pixel) == [255] * 4, "xev's white window")

        canvas.click()
        tab.field("Type on the screen").fill("aB@é")
        tab.button("Type").click()
        tab.button("Enter").click()

        def typed():
            return "".join(
                re.findall(r'XmbLookupString gives [1-9].*?"(.)"', log.read_text(), re.S)
            )

        wait_for(lambda: typed().strip() == "aB@é", typed)
        assert "ButtonPress" in log.read_text()
        tab.button("Chat").click()
