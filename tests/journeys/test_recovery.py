"""Going on after a crash, a pause or a hand-over, with the real CLIs."""

import os
from pathlib import Path

import psutil
import pytest

from dalang.runs.runs.files import RunFiles
from tests.support.agent_steps import PHASE_DONE, write_file
from tests.support.real_agents import RealAgent
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

SECRET = "The gate code is 4417."
CHECKPOINT = "# Checkpoint\\n- [x] sand\\n- [!] paint\\n## next\\nPaint the second coat.\\n"
WRITE_CHECKPOINT = {"shell": f"mkdir -p .claude && printf '{CHECKPOINT}' > .claude/WAL.md"}


@pytest.fixture
def project(own_server, repo):
    return own_server.add_project(repo, permission_mode="bypass")


def resumed_request(model, words):
    """The model's first request whose latest prompt holds these words."""
    asked = (
        r for r in list(model.requests) if r.tools and any(words in t for t in r.texts("user"))
    )
    return next(asked, None)


def test_after_tmux_dies_the_model_still_has_the_conversation(real_agent, project, repo):
    model = real_agent.model
    model.when("restarted", {"shell": "cat draft > final"}, PHASE_DONE, {"say": "Done."})
    model.when("Sand", {"say": SECRET, "shell": "echo rough > draft"}, {"shell": "sleep 7601"})
    talk = real_agent.start(project, "Sand the fence")
    talk.until(lambda: Path(talk.task["worktree"], "draft").exists() and model.saw("rough"))
    conversation = talk.run()["conversation_id"]
    talk.until(lambda: SECRET in transcripts(real_agent))

    talk.server.kill_tmux()

    done = talk.server.wait_done(talk.task)
    assert resumed_request(model, "restarted").contains(SECRET)
    assert (done["run"]["continuity"], done["run"]["conversation_id"]) == (
        "conversation",
        conversation,
    )
    assert repo.show(done["end_commit"], "final") == "rough"


def transcript_files(agent):
    # Not `rglob`, which fails when the CLI removes a lock folder under it.
    return [
        Path(folder, name)
        for folder, _, names in os.walk(agent.home.env["HOME"])
        for name in names
        if name.endswith(".jsonl") and name != "history.jsonl"
    ]


def transcripts(agent):
    return "".join(file.read_text() for file in transcript_files(agent))


def kill_agent(talk):
    keeper = psutil.Process(int(talk.server.tmux("display", "-p", "-t", talk.pane, "#{pane_pid}")))
    for process in keeper.children():
        process.kill()


def test_the_newest_conversation_resumes_and_a_lost_one_gives_way_to_the_checkpoint(
    real_agent, project
):
    model = real_agent.model
    model.when("Second", WRITE_CHECKPOINT, {"say": SECRET})
    talk = real_agent.start(project, "First thoughts")
    talk.wait_status("idle")
    first = talk.run()["conversation_id"]
    talk.clear("First thoughts")
    talk.wait_message(talk.send("Second thoughts"), "delivered")
    talk.until(lambda: talk.run()["last_message"] == SECRET and SECRET in transcripts(real_agent))
    second = talk.run()["conversation_id"]
    assert second != first

    kill_agent(talk)

    assert talk.until(lambda: resumed_request(model, "restarted")).contains(SECRET)
    talk.wait_status("idle")
    assert (talk.run()["continuity"], talk.run()["conversation_id"]) == ("conversation", second)

    talk.server.post(f"{talk.path}/pause?at_once=true")
    for file in transcript_files(real_agent):
        file.unlink()
    talk.server.post(f"{talk.path}/resume")

    request = talk.until(lambda: resumed_request(model, "Paint the second coat."))
    assert not request.contains(SECRET)
    assert talk.run()["continuity"] == "checkpoint"
    assert "no longer has the earlier conversation" in talk.run()["continuity_note"]


def test_a_paused_task_goes_on_under_the_other_cli(real_agent, own_server, repo, tmp_path):
    model, other = real_agent.model, {"claude": "codex", "codex": "claude"}[real_agent.kind]
    note = "- [!] paint next: Paint the second coat."
    model.when("taking over", PHASE_DONE, {"say": "Painted."})
    model.when(
        "Pause now", write_file(real_agent.kind, Path(".claude/WAL.md"), note), {"say": "Paused."}
    )
    model.when("Sand", write_file(real_agent.kind, Path("sanded"), "yes"), {"say": SECRET * 2000})
    talk = real_agent.start(own_server.add_project(repo), "Sand the fence")
    talk.wait_status("idle")

    assert own_server.post(f"{talk.path}/pause")["status"] == "parked"

    assert own_server.tmux("list-sessions") == ""
    snapshots = f"/tasks/{talk.task['id']}/snapshots"
    talk.until(lambda: ".claude/WAL.md" in repo.files(own_server.get(snapshots)[0]["commit"]))
    RealAgent(other, own_server, model, tmp_path / "other")
    own_server.post(f"{talk.path}/resume", agent=other)

    done = own_server.wait_done(talk.task)
    request = resumed_request(model, "taking over")
    (prompt,) = [text for text in request.texts("user") if "taking over" in text]
    assert all(words in prompt for words in ("Sand the fence", note, "Do (pending)", "sanded"))
    assert not request.contains(SECRET)
    assert (done["agent"], done["run"]["continuity"]) == (other, "checkpoint")
    assert own_server.land(done)["state"] == "landed"
    assert repo.files() == {"README.md", "sanded"}


def test_what_a_command_printed_outlives_tmux(own_server, project):
    task = own_server.start_task(project, "echo printed $((6*7)); exec sleep 600")
    first = own_server.wait_status(task, "working")["run"]["id"]
    [launch] = own_server.get("/launches", run_id=first)
    saved = RunFiles(own_server.home, first, launch["id"]).transcript
    wait_for(lambda: saved.exists() and "printed 42" in saved.read_text())

    own_server.kill_tmux()

    assert "printed 42" in own_server.get(f"/runs/{first}/log", launch_id=launch["id"])["text"]
