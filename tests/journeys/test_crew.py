"""A crew of real CLIs."""

import threading
from pathlib import Path

import pytest

from dalang.agents.codex.records import CodexRecords
from dalang.crew import context
from dalang.runs.runs.service import get_run
from tests.support.agent_steps import write_file
from tests.support.crews import OWNERSHIP, Crew
from tests.support.in_process import read_beside
from tests.support.real_agents import RealAgent
from tests.support.scripted_model import ScriptedModel
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.long]

LESSON = "Round half to even"


def verb(name, /, **arguments):
    return {"tool": f"mcp__dalang__{name}", "input": arguments}


def mail(to, subject, priority="normal"):
    return verb("send_message", to=to, subject=subject, priority=priority)


@pytest.fixture
def crew(own_server, repo):
    files = {"src/api/refund.py": "short\n", "src/page.js": "page\n"}
    repo.commit({".dalang/ownership.yaml": OWNERSHIP, **files})
    verify = "grep -q exact src/api/refund.py && test -e src/api/test_refund.py"
    return Crew(own_server, own_server.add_project(repo, verify=verify, permission_mode="bypass"))


def test_a_complaint_becomes_a_fix_that_lands(crew, repo, tmp_path):
    server, never, undone = crew.server, threading.Event(), threading.Event()
    with ScriptedModel() as claude, ScriptedModel() as codex:
        RealAgent("codex", server, codex, tmp_path / "codex")
        RealAgent("claude", server, claude, tmp_path / "claude")
        claude.when("a cent short", mail("api-", "Find the root cause", "urgent"))
        claude.when("# It rounds down", mail("api-", "Approved, with a test") | {"until": undone})
        claude.when("# Committed", mail("api-", "Thank you", "low"), mail("deploy-", "Build it"))
        lease = [verb(name, name="staging") for name in ("claim", "heartbeat", "release")]
        claude.when("# Build it", *lease, mail("overview-", "Staging is fine"))
        claude.when("# Staging is fine", mail("user", "Ready for a guarded release"))
        codex.when("# Tidy up", {"say": "Too late.", "until": never})
        codex.when(
            "# Find the root cause",
            write_file("codex", Path("src/banner.js"), "no"),
            {"shell": "echo sneaked >> src/page.js"},
            mail("overview-", "It rounds down"),
        )
        codex.when("files that are not yours", {"shell": "git checkout src/page.js"})
        fix = "echo exact > src/api/refund.py; touch src/api/test_refund.py; git add -A"
        commit = "git -c user.name=api -c user.email=api@example.com commit -m 'Round exactly'"
        codex.when("# Approved", {"shell": f"{fix}; {commit}"}, mail("overview-", "Committed"))
        codex.when("Pause now", write_file("codex", Path(context.PATH), LESSON))
        codex.when("You are back", verb("check_inbox"), verb("wrap_up"))

        crew.post("/specialists", prefix="api-", agent="codex", brief="# Tidy up")
        boss = crew.post("/specialists", prefix="overview-", agent="claude")
        wait_for(lambda: codex.saw("Tidy up"), lambda: crew.screen("api-"))
        crew.post("/specialists", prefix="deploy-", agent="claude")
        crew.wait("overview-", status="idle")
        server.post(f"/runs/{boss['run_id']}/messages", text="Refunds are a cent short.")

        caught = crew.wait_mail(sender="dalang", state="delivered")
        assert "src/page.js (web-)" in caught["body"]
        assert "src/banner.js belongs to web-. Ask the owner" in "".join(codex.heard("tool"))
        crew.wait("api-", trespasses=[], status="idle")
        undone.set()
        crew.wait_mail(recipient="user")

        api = crew.wait("api-", status="idle")
        before = read_beside(server.home, lambda uow: get_run(uow, api["run_id"]))
        assert 0 < CodexRecords().context_percent(Path(), before.transcript_path) < 50
        assert "is dehydrated" in crew.cli("dehydrate", "api-").stdout
        asked = len(codex.requests)
        crew.post("/specialists/api-/rehydrate")
        crew.wait("api-", state="exited")
        never.set()

    restored = codex.requests[asked]
    assert (restored.contains(LESSON), restored.contains("root cause\n")) == (True, False)
    assert (repo.read("src/api/refund.py"), repo.read("src/page.js")) == ("exact\n", "page\n")
    assert not {"src/banner.js", context.PATH} & repo.files()
    assert claude.saw("You hold staging")
    letters = [each for each in crew.mail() if each != caught]
    assert [(m["sender"], m["recipient"], m["mode"], m["state"]) for m in letters] == [
        ("user", "api-", "NextPrompt", "delivered"),
        ("overview-", "api-", "Interrupt", "delivered"),
        ("api-", "overview-", "NextPrompt", "delivered"),
        ("overview-", "api-", "NextPrompt", "delivered"),
        ("api-", "overview-", "NextPrompt", "delivered"),
        ("overview-", "api-", "Poll", "read"),
        ("overview-", "deploy-", "NextPrompt", "delivered"),
        ("deploy-", "overview-", "NextPrompt", "delivered"),
        ("overview-", "user", "NextPrompt", "waiting"),
    ]


def test_a_specialist_is_interrupted_starts_fresh_when_full_parks_and_wakes(crew, tmp_path):
    server, never = crew.server, threading.Event()
    server.call("PATCH", f"/projects/{crew.project}", json={"permission_mode": "edits"})
    with ScriptedModel() as model:
        RealAgent("claude", server, model, tmp_path / "claude")
        merge = {"shell": "git merge main"}
        model.when("# Stop that", merge, write_file("claude", Path("src/banner.js"), "no"))
        model.when("Pause now", write_file("claude", Path(context.PATH), LESSON))
        model.when("# Tidy up", {"say": "Too late.", "until": never})
        run_id = crew.post("/specialists", prefix="api-", brief="# Tidy up")["run_id"]
        wait_for(lambda: model.saw("Tidy up"), lambda: crew.screen("api-"))

        crew.post("/mail", to="api-", subject="When you are free")
        crew.post("/mail", to="api-", subject="Stop that", priority="urgent")
        patient = crew.wait_mail(subject="When you are free", state="delivered")
        assert crew.mail(subject="Stop that")[0]["received_at"] < patient["received_at"]
        assert model.requests[-1].contains("# Tidy up"), "The interrupted prompt was lost."
        results = "".join(model.heard("tool"))
        assert ("Already up to date" in results, "belongs to web-" in results) == (True, True)

        def causes():
            return [launch["cause"] for launch in server.get("/launches", run_id=run_id)][::-1]

        change = {"refresh_at_percent": 1, "idle_minutes": 0.05}
        for name, value in change.items():
            server.call("PUT", f"/settings/crew.{name}", json={"value": value})
        wait_for(lambda: causes() == ["start", "refresh"], causes)
        crew.wait("api-", state="dehydrated")
        server.call("PUT", "/settings/crew.refresh_at_percent", json={"value": 0})
        server.call("PUT", "/settings/crew.idle_minutes", json={"value": 60})
        crew.post("/mail", to="api-", subject="Wake \x1b[31mup")
        crew.wait_mail(subject="Wake up", state="delivered")
        wait_for(lambda: model.saw("Wake up"))
        woken = model.requests[-1]
        assert (woken.contains(LESSON), woken.contains("Stop that")) == (True, False)

        model.when("about to land", {"say": "Too late.", "until": never})
        crew.wait("api-", status="idle")
        crew.post("/specialists/api-/wrap-up")
        wait_for(lambda: model.saw("about to land"), lambda: crew.screen("api-"))
        server.tmux("send-keys", "-t", f"=run-{run_id}:", "Escape")
        crew.wait("api-", wrapping_up=False, note="An interruption called its wrap-up off.")
        never.set()
