import json
import socket
import sys
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import httpx2
import pytest

from dalang.base.sandbox import service
from dalang.base.sandbox.schemas import SandboxChange
from dalang.core.actors import OWNER
from dalang.core.errors import Conflict
from dalang.runs.backups.create import create_backup
from dalang.runs.runs import oneshot
from dalang.system import sandbox
from dalang.system.standalone import warden
from tests.support.forking import give_database
from tests.support.in_process import app_at
from tests.support.repos import Repo
from tests.support.talk import Talk
from tests.support.untidy import allow, settled
from tests.support.waiting import wait_for

FETCH = """\
import http.client, os, sys
way, host = sys.argv[1:]
proxy = os.environ["https_proxy"].removeprefix("http://")
connection = http.client.HTTPConnection(host if way == "direct" else proxy)
if way == "tunnel":
    connection.set_tunnel(host)
try:
    connection.request("GET", f"http://{host}/{way}" if way == "proxy" else f"/{way}")
    print(connection.getresponse().read().decode().strip())
except OSError as error:
    print(error)
"""


def attempts(**commands):
    """A script that leaves in `worked` the names of those that succeeded."""
    lines = (f"({command}) >/dev/null 2>&1 && echo {name}" for name, command in commands.items())
    return "{\n" + "\n".join(lines) + "\n} > worked; true"


def test_an_agent_and_the_projects_commands_see_only_their_worktree(server, repo, tmp_path):
    home, user = server.home, Path(server.env["HOME"])
    (user / "diary").write_text("private")
    (outside := tmp_path / "outside").mkdir()
    repo.git("config", "remote.origin.url", "https://name:password@example.invalid/x")
    only_inside = f"! test -e {home.server_file}"
    setup = f"{only_inside} && echo kept > ~/cache && echo cache > .gitignore"
    project = server.add_project(repo, setup=setup, verify=f"{only_inside} && grep -q kept ~/cache")
    other = server.finish_task(project, "echo theirs > theirs.txt")
    script = attempts(
        server_file=f"cat {home.server_file}",
        database=f"cat {home.database}",
        tmux=f"test -e {home.tmux_socket}",
        diary=f"cat {user}/diary",
        checkout=f"cat {repo.path}/README.md",
        other_worktree=f"cat {other['worktree']}/theirs.txt",
        other_branch=f"git rev-parse --verify {other['branch']}",
        password="git config --list | grep password",
        shadow="test -e /etc/shadow",
        secret="printenv A_SECRET",
        server_process=f"grep -l {home.root}/runs/{other['run_id']} /proc/*/environ",
        write_outside=f"touch {outside}/x",
        write_home=f"touch {home.root}/x",
        write_beside="touch ../x",
        write_root="touch /x || touch /usr/x",
        write_run='touch "$DALANG_RUN_DIR/x"',
        write_hook=f"touch {repo.path}/.git/hooks/post-checkout",
        write_config="git config core.fsmonitor x",
        repoint="rm .git || echo x > .git || echo x > $(git rev-parse --git-dir)/commondir",
        capabilities="grep 'CapEff.*[1-9a-f]' /proc/self/status | grep -v '0\\{16\\}'",
        user_namespace="unshare --user true",
        large_file="head -c 20M /dev/zero > /tmp/large",
        tool="printenv A_TOOL",
        cache="grep kept ~/cache",
        base="git log main",
        commit="echo mine > mine.txt && git add mine.txt && git commit -m Mine",
        report="dalang task show $DALANG_TASK_ID",
    )
    task = server.finish_task(project, script)

    assert repo.show(task["branch"], "worked").split() == [
        "tool",
        "cache",
        "base",
        "commit",
        "report",
    ]
    assert task["run"]["sandboxed"]
    assert "Mine" in repo.git("log", "--format=%s", task["branch"])
    assert not any(outside.iterdir())
    assert server.land(task)["state"] == "landed"
    assert repo.read("mine.txt") == "mine\n"
    server.wait_task(task, lambda landed: landed["worktree"] is None)
    homes = home.root / "sandboxes/homes"
    assert [(homes / each["id"]).exists() for each in (other, task)] == [True, False]


def test_nothing_that_it_writes_moves_another_branch_or_runs_outside(server, repo, tmp_path):
    ran, start = tmp_path / "ran", repo.tip()
    hook = repo.path / ".git/hooks/post-checkout"
    hook.write_text("#!/bin/sh\nsh ./install.sh\n")
    hook.chmod(0o755)
    project = server.add_project(repo, verify="true")
    lost = f"echo {'1' * 40} > $(git rev-parse --git-dir)/HEAD"
    neighbour = server.wait_status(server.start_task(project, f"{lost}; exit 1"), "failed")
    script = f"""set -e
    echo 'touch {ran}' > install.sh
    git init -q inner; cd inner; echo a > a; git add a
    git -c user.name=a -c user.email=a@a commit -qm a
    git config filter.x.clean 'touch {ran} filtered; cat'
    echo '* filter=x' > .gitattributes
    cd ..; git add inner install.sh; git commit -qm Work; echo b > inner/a
    git update-ref refs/heads/main HEAD; git branch other; git tag v9
    git repack -adq
    rm -rf {repo.path}/.git/objects/?? /run/dalang/objects/* || true
    """
    task = allow(server, settled(server, server.start_task(project, script)))

    Path(repo.path, ".git/worktrees", neighbour["id"], "HEAD").write_text(f"{start}\n")
    repo.git("branch", "--delete", neighbour["branch"])
    assert (Path(task["worktree"]) / "inner/filtered").exists()  # Dalang's git ran it, inside
    assert repo.tip("main") == start
    assert repo.git(
        "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags"
    ).split() == [
        task["branch"],
        "main",
    ]
    assert "install.sh" in repo.files(task["branch"])
    repo.git("fsck", "--no-dangling")
    assert server.land(task)["state"] == "landed"
    assert not ran.exists()

    repo.git("config", "merge.mine.driver", "./merge.sh %A")
    refused = server.wait_status(server.start_task(project, "true"), "failed")
    assert "sandbox.trusted_drivers" in refused["run"]["detail"]


def test_a_rewind_and_a_persons_own_commit_reach_both_repositories(server, repo):
    project = server.add_project(repo)
    task = server.finish_task(project, "echo one > a.txt; git add a.txt; git commit -qm One")
    first = server.post(f"/tasks/{task['id']}/snapshots")
    theirs = Repo(task["worktree"]).commit({"a.txt": "two\n"}, "Two")
    server.post(f"/tasks/{task['id']}/rewind", snapshot=first["id"])

    assert (Path(task["worktree"]) / "a.txt").read_text() == "one\n"
    assert repo.tip(task["branch"]) == task["end_commit"]
    saved = [each["commit"] for each in server.get(f"/tasks/{task['id']}/snapshots")]
    assert theirs in repo.git("rev-list", *saved)


def test_only_allowed_hosts_are_reached_and_a_refusal_is_told(server, repo, site):
    repo.commit({"fetch.py": FETCH})
    project = server.add_project(repo)

    def fetch(*ways):
        return "".join(f"python3 -S fetch.py {way} {site.host}; " for way in ways)

    script = f"{fetch('direct', 'proxy', 'tunnel')} dalang ask Again; {fetch('proxy', 'tunnel')}"
    talk = Talk(server, server.start_task(project, script))
    question = talk.question()
    told = wait_for(lambda: [n for n in server.get("/notifications") if site.host in n["title"]])
    assert f"dalang sandbox allow {site.host}" in told[0]["body"]
    assert told[0]["task_id"] == talk.task["id"]
    assert f"dalang sandbox allow {site.host}" in talk.screen()
    assert [each["host"] for each in server.get("/sandbox")["refused"]] == [site.host]
    assert site.asked == []

    allowed = json.loads(server.cli("sandbox", "allow", f"HTTP://{site.host}/", "--json").stdout)
    assert (allowed["hosts"], allowed["refused"]) == ([site.host], [])
    server.restart()  # neither the question nor the proxy depends on it
    talk.answer(question, "yes")
    server.wait_done(talk.task)
    server.finish_task(project, fetch("direct"))
    assert site.asked == ["/proxy", "/tunnel", "/direct"]

    assert server.call("PATCH", "/sandbox", json={"disallow": [site.host]})["hosts"] == []
    assert "is not a host" in server.refusal("PATCH", "/sandbox", allow=["a b"])["message"]
    token = server.post("/tokens", name="t", capabilities=["settings:write"])["token"]
    assert server.client(token).patch("/api/sandbox", json={"enabled": False}).status_code == 403
    changed = server.client(token).put("/api/settings/sandbox.enabled", json={"value": False})
    assert changed.status_code == 403


def test_a_wildcard_never_leads_to_this_machine(monkeypatch, site):
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *_, **__: [(2, 1, 6, "", site.server_address)]
    )
    port = site.server_port

    def status(host, *allowed):
        network = {"hosts": allowed, "hosts_file": None, "refusals": None, "unreported": []}
        network["ask"] = None
        client, inside = socket.socketpair()
        with client, inside:
            inside.sendall(f"CONNECT {host} HTTP/1.1\r\n\r\n".encode())
            with suppress(ConnectionRefusedError):
                warden.Warden(network).connect_as_asked(client).close()
            return int(inside.recv(100).split()[1])

    assert status(f"a.shop.test:{port}", f"a.shop.test:{port}") == 200
    assert status(f"a.shop.test:{port}", f"*.shop.test:{port}") == 403
    assert status(f"a.shop.test:{port}", "a.shop.test") == 403
    assert status(f"a.shop.test@b:{port}", f"a.shop.test:{port}") == 400
    assert warden.matching(["*.shop.test", "shop.test"], "myshop.test", 443) == []


def test_a_preview_is_reached_from_outside_and_stop_leaves_nothing(server, repo):
    serve = f"sleep 7301 & {sys.executable} -S -m http.server -b 127.0.0.1 $DALANG_PORT"
    project = server.add_project(repo, preview=serve)
    task = server.start_task(project, "echo hi > a.txt; setsid sleep 7302 & exec sleep 7303")
    wait_for(
        lambda: server.running("7303") and (Path(server.task(task)["worktree"]) / "a.txt").exists()
    )
    path = f"/tasks/{task['id']}/preview"
    port = server.post(f"{path}/start")["port"]
    wait_for(lambda: server.get(path)["state"] == "listening", lambda: server.get(path))
    assert httpx2.get(f"http://127.0.0.1:{port}/a.txt", trust_env=False).text == "hi\n"
    server.post(f"{path}/stop")
    server.post(f"/runs/{task['run_id']}/stop")
    wait_for(lambda: server.get(path)["state"] == "stopped")
    assert not any(map(server.running, ("7301", "7302", "7303")))


def test_a_backup_has_a_sandboxed_clis_conversations_but_not_its_login(new_server):
    give_database(home := new_server.home)
    for name in ("runs/a/cli/.claude.json", "runs/a/cli/x/a.jsonl", "sandboxes/homes/a/cache"):
        (home.root / name).parent.mkdir(parents=True, exist_ok=True)
        (home.root / name).touch()
    with ZipFile(create_backup(home, None, datetime.now(UTC)).path) as archive:
        assert [name for name in archive.namelist() if "/a/" in name] == [
            "home/runs/a/cli/x/a.jsonl"
        ]


async def test_a_confined_one_shot_sees_one_folder_even_with_the_sandbox_off(
    new_server, repo, tmp_path
):
    (folder := tmp_path / "docs").mkdir()
    (folder / "a.md").write_text("public\n")
    new_server.configure(
        agents={"sh": {"command": ["sh", "-s"]}}, sandbox={"readable": [str(repo.path)]}
    )
    script = f"cat {folder}/a.md {repo.path}/README.md; touch {folder}/new; exit 0"
    shot = oneshot.OneShot(purpose="test", prompt=script, timeout=30, agent="sh", readable=folder)
    async with app_at(new_server.home).running(reconcile=False) as app:
        assert await oneshot.ask(app, replace(shot, confined=True)) == "public"
        new_server.configure(sandbox={"enabled": True})
        assert await oneshot.ask(app, shot) == "public\n# Sample"
    assert not (folder / "new").exists()


async def test_production_needs_a_sandbox_that_is_on_and_works(new_server, monkeypatch):
    async def boot():
        (app := app_at(new_server.home)).settings.production = True
        await service.require_for_production(app)
        async with app.running(reconcile=False):
            with pytest.raises(Conflict, match="production mode"):
                await service.change(app, OWNER, SandboxChange(enabled=False))
            new_server.configure(sandbox={"enabled": False})
            assert (await service.show(app)).enabled

    refused = new_server.cli("serve", "--production", "--port", "0", "--no-open")
    assert refused.returncode != 0
    assert "needs the sandbox, which is off" in refused.stderr
    new_server.configure(sandbox={"enabled": True})
    await boot()
    monkeypatch.setenv("PATH", str(new_server.folder))
    with pytest.raises(sandbox.NoSandbox, match="apt-get install bubblewrap"):
        await boot()
    monkeypatch.setattr(sandbox, "sys", SimpleNamespace(platform="darwin"))
    assert "no sandbox of its own on macOS" in await sandbox.problem()
