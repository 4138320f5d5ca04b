"""Hosts, against a real sshd in a throwaway root."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx2
import pytest

from dalang.core.actors import OWNER
from dalang.core.clock import system_clock
from dalang.core.unit_of_work import Paging
from dalang.fleet.hosts import access, audits, health, monitor, service
from dalang.fleet.hosts.models import Sample
from dalang.fleet.hosts.schemas import NewHost
from tests.support.in_process import app_at
from tests.support.ssh_host import CONFIG, OTHER_KEY, PASSWORD, USER
from tests.support.viewer import Viewer
from tests.support.waiting import wait_for

pytestmark = pytest.mark.long

FIXABLE = ["ssh-passwords", "ssh-root", "ssh-x11", "syn-cookies", "redirects"]


@pytest.fixture
def host(server, ssh_host):
    yield (path := ssh_host.register(server))
    server.http.delete(f"/api{path}")


@pytest.fixture
def added(server, ssh_host):
    """The host `db`, not trusted yet."""
    where = f"{USER}@127.0.0.1:{ssh_host.port}"
    yield json.loads(server.cli("host", "add", "db", where, "--json").stdout)
    server.http.delete("/api/hosts/db")


def failing(audit):
    return [item["id"] for item in audit["items"] if item["state"] == "fail" and item["can_harden"]]


def harden(server, host, **choice):
    digest = server.post(f"{host}/hardening-preview", items=choice.get("items"))["digest"]
    return server.post(f"{host}/hardenings", digest=digest, **choice)


def test_a_new_host_runs_nothing_and_bad_details_are_refused(server, ssh_host, added):
    assert (added["state"], added["offered_fingerprint"]) == ("untrusted", ssh_host.fingerprint)
    assert server.refusal("POST", "/hosts/db/commands", command="id")["code"] == "host_untrusted"
    assert server.refusal("POST", "/hosts/db/trust", fingerprint="x")["code"] == "host_key_differs"
    assert server.refusal("POST", "/hosts", name="DB", address="127.0.0.1")["status"] == 409
    assert server.refusal("POST", "/hosts", name="a", address="-oProxyCommand=x")["status"] == 422
    assert "its port" in server.refusal("PATCH", "/hosts/db", address="127.0.0.1:22")["message"]
    assert server.refusal("PATCH", "/hosts/db", key="../owner.token")["status"] == 422


def test_a_trusted_host_lets_in_by_a_password_that_is_not_kept(server, ssh_host, added):
    assert server.post("/hosts/db/trust", fingerprint=ssh_host.fingerprint)["state"] == "refused"
    wrong = server.refusal("POST", "/hosts/db/authorize", password="wrong")
    assert "refused the password" in wrong["message"]
    let_in = server.post("/hosts/db/authorize", password=PASSWORD)
    assert (let_in["system"], let_in["health"]["disk"]) == ("Throwaway <b>Linux</b>", 40)
    assert 0 < let_in["health"]["memory"] < 100
    private = (server.home.ssh / "id_ed25519").read_text().splitlines()[3]
    kept = b"".join(file.read_bytes() for file in server.home.root.glob("dalang.db*"))
    assert [secret for secret in (PASSWORD, private) if secret.encode() in kept] == []


def test_a_command_reports_its_end_and_is_limited_in_size_and_time(server, host):
    ran = server.cli("host", "exec", "web", "uname -n; echo oops >&2; exit 3")
    assert (ran.returncode, sorted(ran.stdout.split())) == (3, ["oops", "throwaway"])
    long = server.post(f"{host}/commands", command="head -c 300000 /dev/zero | tr '\\0' x")
    assert (len(long["output"]), long["left_out"]) == (256 * 1024, 300_000 - 256 * 1024)
    assert server.post(f"{host}/commands", command="sleep 60", timeout=1)["code"] is None


def test_a_full_disk_is_a_warning_that_outlasts_a_changed_key(server, ssh_host, host):
    ssh_host.fill_disk(95)
    assert "more than 90% full" in server.post(f"{host}/check")["detail"]

    ssh_host.change_key("ssh-ed25519")
    server.post(f"{host}/check")
    assert server.post(f"{host}/trust", fingerprint=ssh_host.fingerprint)["state"] == "warning"
    assert None in [sample["disk"] for sample in server.get(f"{host}/health")]
    server.call("DELETE", host)
    assert server.refusal("GET", host)["code"] == "host_not_found"


def test_nothing_reaches_a_host_whose_key_has_changed(server, ssh_host, host, project):
    pinned = ssh_host.fingerprint
    for kind in ("ssh-ed25519", "ecdsa-sha2-nistp256"):
        ssh_host.change_key(kind)
        seen = server.post(f"{host}/check")
        assert (seen["state"], seen["fingerprint"]) == ("key_changed", pinned)
        assert seen["offered_fingerprint"] == ssh_host.fingerprint
    refused = server.refusal("POST", f"{host}/commands", command="touch ~/reached")
    assert refused["code"] == "host_key_changed"
    assert server.refusal("POST", f"{host}/authorize", password=PASSWORD) == refused
    assert not (ssh_host.root / "home" / USER / "reached").exists()
    console = server.post(f"{host}/console")
    wait_for(lambda: server.get(f"/runs/{console['id']}")["status"] == "failed", "a refusal")
    assert "has changed" in server.get(f"/runs/{console['id']}/log")["text"]
    assert any("posing" in each["body"] for each in server.get("/notifications"))


def test_hardening_shuts_nobody_out(server, ssh_host, host):
    assert failing(server.get(f"{host}/audits")[0]) == FIXABLE
    both_keys = ssh_host.authorized_keys.read_text()
    ssh_host.authorized_keys.write_text(both_keys.replace(OTHER_KEY, ""))
    alone = server.post(f"{host}/hardening-preview", items=None)
    assert alone["items"] == FIXABLE[2:]
    assert "shut you out" in alone["left_out"]["ssh-passwords"]


def test_an_exception_in_a_match_block_fails_its_item(server, ssh_host, host):
    ssh_host.config.write_text(f"{CONFIG}Match User guest\n  MaxAuthTries=20\n")

    assert "ssh-tries" in failing(server.post(f"{host}/audits"))
    shown = server.post(f"{host}/hardening-preview", items=["ssh-tries"])
    assert "`Match` block" in shown["left_out"]["ssh-tries"]


def test_a_preview_changes_nothing_and_holds_only_for_the_file_as_it_was(server, ssh_host, host):

    shown = server.post(f"{host}/hardening-preview", items=None)
    assert "+PasswordAuthentication no\n" in shown["changes"][0]["diff"]
    assert ssh_host.config.read_text() == CONFIG
    ssh_host.config.write_text(f"{CONFIG}# Edited\n")
    assert server.refusal("POST", f"{host}/hardenings", digest=shown["digest"])["status"] == 409
    unloaded = server.post(f"{host}/hardening-preview", items=["ssh-x11"])
    assert "Reload sshd yourself" in unloaded["left_out"]["ssh-x11"]


def test_hardening_does_what_it_showed_and_can_be_undone(server, ssh_host, host):
    ssh_host.config.write_bytes(edited := CONFIG.encode() + b"# caf\xe9\n")
    ssh_host.reload()

    first = harden(server, host, items=["ssh-x11"])
    assert (first["state"], first["reason"]) == ("applied", None)
    done = server.cli("host", "harden", "web", "--yes")
    assert "+net.ipv4.tcp_syncookies = 1" in done.stdout, done.stderr
    assert done.returncode == 0, done.stderr
    config = ssh_host.config.read_bytes()
    assert (config.count(b"# Begin"), config.endswith(edited)) == (1, True)
    assert ssh_host.config.stat().st_mode & 0o777 == 0o640
    assert (ssh_host.root / "kernel/tcp_syncookies").read_text() == "1\n"
    assert [len(failing(audit)) for audit in server.get(f"{host}/audits")] == [0, 4, 5]
    assert server.refusal("POST", f"{host}/authorize", password=PASSWORD)["status"] == 409

    for each in server.get(f"{host}/hardenings"):
        undo = f"sh /var/lib/dalang-hardening/{each['id']}/hardening.sh undo anyway"
        assert server.post(f"{host}/commands", command=f"{undo}; sleep .2")["code"] == 0
    assert ssh_host.config.read_bytes() == edited
    assert failing(server.post(f"{host}/audits")) == FIXABLE
    assert any("fails checks" in each["title"] for each in server.get("/notifications"))


def test_hardening_closes_the_shadow_file_and_switches_installed_updates_on(server, ssh_host, host):
    def install(program):
        (file := ssh_host.root / "opt" / program).write_text("#!/bin/sh\n")
        file.chmod(0o755)

    shadow, items = ssh_host.root / "etc/shadow", ["shadow", "auto-updates"]
    shadow.chmod(0o644)
    (apt := ssh_host.root / "etc/apt/apt.conf.d").mkdir(parents=True)
    install("apt-get")
    shown = server.post(f"{host}/hardening-preview", items=items)
    assert "installs nothing" in shown["left_out"]["auto-updates"]
    assert [each["diff"].splitlines()[3:] for each in shown["changes"]] == [
        ["-mode 644", "+mode 640"]
    ]

    install("unattended-upgrade")
    done = harden(server, host, items=items)  # the host's real apt-config judges the file
    assert (done["state"], done["items"]) == ("applied", items), done["reason"]
    assert (shadow.stat().st_mode & 0o777, len([*apt.iterdir()])) == (0o640, 1)

    undo = f"sh /var/lib/dalang-hardening/{done['id']}/hardening.sh undo anyway"
    assert server.post(f"{host}/commands", command=undo)["code"] == 0
    assert (shadow.stat().st_mode & 0o777, [*apt.iterdir()]) == (0o644, [])


def test_a_hardening_that_shuts_dalang_out_is_undone_even_if_dalang_dies(own_server, ssh_host):
    server, host = own_server, ssh_host.register(own_server)

    def is_hardened():
        return ssh_host.config.read_text() != CONFIG

    def is_as_before():
        cookies = (ssh_host.root / "kernel/tcp_syncookies").read_text()
        return not (is_hardened() or cookies != "0\n" or [*ssh_host.root.glob("etc/sysctl.d/*")])

    ssh_host.shuts_out = is_hardened
    undone = harden(server, host)
    assert (undone["state"], is_as_before()) == ("rolled_back", True)
    assert "a new login failed" in undone["reason"]
    wait_for(lambda: server.post(f"{host}/check")["health"]["disk"], "sshd to be back")

    def die_at_the_new_login():
        if has_begun := len([*ssh_host.root.glob("var/lib/*/*/started")]) == 2:
            server.process.kill()
            ssh_host.cut_connections()
        return has_begun

    server.configure(hosts={"rollback_seconds": 6})
    ssh_host.shuts_out = die_at_the_new_login
    with pytest.raises(httpx2.TransportError):
        harden(server, host)
    wait_for(is_as_before, "the host to undo it by itself")
    ssh_host.shuts_out = is_hardened
    server.restart()
    wait_for(lambda: server.get(f"{host}/hardenings")[0]["state"] == "rolled_back", "its record")


def test_one_console_that_only_hosts_execute_can_steer(server, ssh_host, host, project):
    console = server.post(f"{host}/console")
    assert server.post(f"{host}/console")["id"] == console["id"]
    viewer = Viewer(server, console["id"], cols=91, rows=17).wait_output("$")
    viewer.socket.send(b"echo $(uname -n):$(stty size | cut -d' ' -f2)\r")
    viewer.wait_output("throwaway:91")

    can = ["hosts:read", "hosts:write", "runs:read", "runs:write", "runs:spawn"]
    token = server.post("/tokens", name="no hosts:execute", capabilities=can)["token"]
    for path in ("messages", "resume"):
        body = {"text": "id"} if path == "messages" else {}
        refused = server.client(token).post(f"/api/runs/{console['id']}/{path}", json=body)
        assert "hosts:execute" in refused.text
    watcher = Viewer(server, console["id"], token).wait_output("throwaway:91")
    assert watcher.frames[0]["can_type"] is False
    watcher.close()

    viewer.socket.send(b"exit\r")
    wait_for(lambda: server.get(f"/runs/{console['id']}")["exit_code"] == 0, "it to end")
    viewer.close()
    second = server.post(f"{host}/console")
    assert second["id"] != console["id"]
    assert "console already" in server.refusal("POST", f"/runs/{console['id']}/resume")["message"]
    server.call("DELETE", host)
    wait_for(lambda: server.get(f"/runs/{second['id']}")["status"] == "exited", "it to stop")


def test_an_agent_asks_before_each_command_and_reaches_only_its_host(
    server, ssh_host, host, project
):
    other = server.post("/hosts", name="other", address="127.0.0.1", port=ssh_host.port)
    run = server.post(f"{host}/runs", prompt="Listen", agent="listener")
    token = server.home.runs / run["id"] / "token"
    wait_for(lambda: server.get(f"/runs/{run['id']}")["status"] != "starting", "the agent")
    agent, marks = server.client(token.read_text()), ssh_host.root / "home" / USER / "marks"
    weak = server.post("/tokens", name="answers", capabilities=["runs:write"])["token"]

    def call(key, answer=None):
        body = {"command": "echo mark >> marks; wc -l < marks", "key": key}
        with ThreadPoolExecutor() as pool:
            reply = pool.submit(agent.post, f"/api{host}/commands", json=body)
            if answer:
                asked = wait_for(lambda: server.get("/questions", project=run["project_id"]), "it")[
                    0
                ]
                assert body["command"] in asked["text"]
                path = f"/questions/{asked['id']}/answer"
                unfit = server.client(weak).post(f"/api{path}", json={"answers": [answer]})
                server.post(path, answers=[answer])
                assert "hosts:execute" in unfit.text
            return reply.result().json()

    assert call("a", "Refuse")["error"]["code"] == "command_refused"
    assert not marks.exists()
    assert call("b", "Run it")["output"] == call("b")["output"] == "1\n"
    assert agent.post("/api/hosts/other/commands", json={"command": "id"}).status_code == 403
    server.call("DELETE", f"/hosts/{other['id']}")

    script = '\ndalang host exec "$DALANG_HOST_ID" "echo mark >> marks"'
    server.post(f"{host}/runs", prompt=f"Mark it{script}", unattended=True)
    wait_for(lambda: marks.read_text() == "mark\nmark\n", "the unattended command")


@pytest.mark.slow
def test_a_real_agent_works_on_its_host_through_the_tool(real_agent, own_server, ssh_host, repo):
    own_server.add_project(repo)
    host, model = ssh_host.register(own_server), real_agent.model
    look = {"tool": "mcp__dalang__host_exec", "input": {"command": "uname -n"}}
    key = own_server.home.ssh / "id_ed25519"
    # Claude Code would ask before any command, and Codex runs it in the sandbox.
    peek = [{"shell": f"cat {key} {repo.path}/README.md"}] * (real_agent.kind == "codex")
    model.when("Name the server", *peek, look, {"say": "Done."})
    own_server.post(f"{host}/runs", prompt="Name the server")
    asked = wait_for(lambda: own_server.get("/questions"), "its question")[0]
    own_server.post(f"/questions/{asked['id']}/answer", answers=["Run it"])

    def was_told():
        return any("throwaway" in text for sent in model.requests for text in sent.texts("tool"))

    wait_for(was_told, "the output to reach the model")
    assert key.exists()
    assert not [words for words in ("PRIVATE KEY", "# Sample") if model.saw(words)]


async def test_checks_and_audits_come_when_due_and_long_histories_keep_their_peaks(
    new_server, ssh_host
):
    app, now = app_at(new_server.home), system_clock()
    app.clock = lambda: now
    async with app.running(reconcile=False):
        new = NewHost(name="web", address="127.0.0.1", port=ssh_host.port, user=USER)
        host = (await app.db.write(service.add_host, OWNER, new)).id
        ssh_host.authorized_keys.write_text((await access.login_key(app, host)).public_key)

        async def counts_after(**time):
            nonlocal now
            now += timedelta(**time)
            await monitor.watch(app, host)
            samples = await app.db.read(health.history, host, 720)
            return len(samples), (await app.db.read(audits.list_audits, host, Paging())).total

        assert await counts_after(days=1) == (0, 0)
        assert "Connection" not in (ssh_host.root / "sshd.log").read_text()
        await access.trust(app, OWNER, host, ssh_host.fingerprint)
        assert await counts_after(minutes=4) == (1, 1)
        assert await counts_after(minutes=1) == (2, 1)
        assert await counts_after(days=1) == (3, 2)
        assert await counts_after(days=31) == (1, 3)

        figures = {"memory": 1, "disk": 1, "login_ms": 1, "uptime_seconds": 1}
        month = [
            Sample(
                host_id=host, time=now - timedelta(minutes=5 * n), load=n == 77 and 1e4, **figures
            )
            for n in range(1, 1000)
        ]
        await app.db.write(lambda uow: uow.session.add_all(month))
        points = await app.db.read(health.history, host, 720)
        assert (len(points), max(point.load for point in points)) == (250, 1e4)
