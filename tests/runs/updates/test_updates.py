"""Updates between real wheels, in an environment of the test's own."""

import json
import os
from importlib import metadata
from pathlib import Path

import psutil
import pytest

from dalang.core.actors import OWNER
from dalang.core.errors import Conflict
from dalang.runs.updates import service
from dalang.runs.updates.schemas import UpdateRequest
from dalang.system import installation, supervision
from tests.support.in_process import app_at
from tests.support.install import Install


@pytest.mark.slow
@pytest.mark.timeout(300)
@pytest.mark.long
def test_a_failed_install_goes_back_and_a_good_one_keeps_the_runs(new_server, repo, tmp_path):
    server, install = new_server, Install(tmp_path / "install")
    install.serve(server)
    pid, url, project = server.process.pid, server.url, server.add_project(repo)
    task = server.start_task(project, 'echo $$ > pid; dalang ask "Go on?" > answer')
    server.wait_status(task, "waiting")
    agent = psutil.Process(int(Path(server.task(task)["worktree"], "pid").read_text()))
    assert server.refusal("POST", "/update", confirm=True)["code"] == "no_update"

    install.publish("0.1.1", {"dalang/server/serve.py": "raise ImportError('a broken release')"})
    unconfirmed = server.refusal("POST", "/update", confirm=False)
    assert (unconfirmed["status"], "meanwhile: 1." in unconfirmed["message"]) == (409, True)
    failed = server.cli("update", "--yes")
    assert failed.returncode == 1
    assert "stays at 0.1.0" in failed.stderr
    assert "a broken release" in failed.stderr
    assert server.get("/health")["version"] == "0.1.0"
    assert "a broken release" in server.get("/notifications")[0]["body"]

    install.publish("0.2.0", install.a_migration())
    assert "to 0.2.0" in server.cli("update", "--check").stdout
    assert json.loads(server.cli("update", "--yes", "--json").stdout)["new_version"] == "0.2.0"
    status = server.get("/status")
    assert (status["version"], status["pid"], status["url"]) == ("0.2.0", pid, url)
    assert server.get("/update")["available"] is False
    assert psutil.Process(pid).environ()[supervision.VARIABLE] == f"{pid}:2"
    assert len(list(server.home.backups.glob("*.db"))) == 1
    assert install.run("--version") == "dalang 0.2.0"

    assert agent.is_running()
    server.post(f"/questions/{server.get('/questions')[0]['id']}/answer", answers=["Yes"])
    done = server.wait_done(task)
    assert repo.git("show", f"{done['end_commit']}:answer").strip() == "Yes"
    server.stop()

    install.publish("0.3.0", needs="no-such-thing @ file:///no/such-1-py3-none-any.whl")
    refused = install.run("update", "--yes", env=server.env)
    assert "stays at 0.2.0. The install failed" in refused


def installed_from(monkeypatch, tmp_path, **origin):
    (record := tmp_path / "dalang-0.1.0.dist-info").mkdir(exist_ok=True)
    (record / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.PathDistribution(record))
    return installation.look()


def test_only_the_source_of_the_install_is_asked(monkeypatch, tmp_path, repo):
    def look(**origin):
        return installed_from(monkeypatch, tmp_path, **origin)

    url, first = repo.path.as_uri(), repo.git("rev-parse", "HEAD").strip()
    repo.git("tag", "-a", "-m", "One", "v1")
    git = {"vcs": "git", "commit_id": first}
    assert look(url=url, vcs_info=git).requirement is None
    repo.git("commit", "--allow-empty", "-m", "More")
    assert look(url=url, vcs_info=git).requirement == f"dalang @ git+{url}"
    branch = look(url=url, vcs_info=git | {"requested_revision": "main"})
    assert branch.requirement == f"dalang @ git+{url}@main"
    tag = look(url=url, vcs_info=git | {"requested_revision": "v1"})
    assert (tag.requirement, tag.problem) == (None, None)
    assert "one commit" in look(url=url, vcs_info=git | {"requested_revision": first}).problem
    assert "Cannot read" in look(url=f"{url}-gone", vcs_info=git).problem

    assert "not installed from" in look().problem
    far = look(url="https://me:secret@wheels.invalid/dalang-0.1.0-py3-none-any.whl")
    assert (far.requirement, "secret" in far.source) == (None, False)
    assert "git pull" in look(url=url, dir_info={"editable": True}).problem
    (repo.path / "pyproject.toml").write_text('[project]\nname = "dalang"\nversion = "99"')
    assert look(url=url, dir_info={}).requirement == f"dalang @ {url}"

    for version in ("0.0.1", "9.0", "10.0", "nonsense"):
        (tmp_path / f"dalang-{version}-py3-none-any.whl").touch()
    assert look(url=(tmp_path / "dalang-0.1.0-py3-none-any.whl").as_uri()).latest == "10.0"


async def test_only_a_supervised_server_updates_and_five_times_at_most(new_server, monkeypatch):
    offer = installation.Offer(latest="9", requirement="dalang @ file:///nowhere")
    monkeypatch.setattr(installation, "look", lambda: offer)
    async with app_at(new_server.home).running(reconcile=False) as app:
        own = os.getpid()
        for value, why in (("off", "Nothing"), (f"{own + 1}:0", "Nothing"), (f"{own}:5", "most")):
            monkeypatch.setenv(supervision.VARIABLE, value)
            with pytest.raises(Conflict, match=why):
                await service.request(app, OWNER, UpdateRequest(confirm=True))
        assert not app.stopping.is_set()
        monkeypatch.setenv(supervision.VARIABLE, supervision.EXTERNAL)
        await service.request(app, OWNER, UpdateRequest(confirm=True))
        assert app.stopping.is_set()
    with pytest.raises(SystemExit, match="75"):
        supervision.update_and_restart(["never"], [])
