"""What every adapter must do, on a real ACP agent. The occasional suite adds two more."""

import json

import pytest

from tests.support.acp_clis import acp_cli_of
from tests.support.agent_steps import PHASE_DONE, read_file, write_file
from tests.support.real_agents import JOURNEY_QUESTION, JOURNEY_TASK, JOURNEY_VERIFY

pytestmark = pytest.mark.slow


@pytest.fixture
def cli(own_server, tmp_path):
    yield from acp_cli_of("gemini", own_server, tmp_path)


def items(talk, kind):
    return [item for item in talk.conversation() if item["kind"] == kind]


def test_it_edits_asks_takes_a_message_and_lands_from_inside_the_sandbox(cli, own_server, repo):
    settings, planted = cli.settings.read_text(), cli.settings.with_name("planted")
    ask = {"text": JOURNEY_QUESTION, "choices": ["Red", "Blue"]}
    stray = f"touch {repo.path}/mine; touch {planted}; echo >> {cli.settings}"
    cli.model.when(
        "Write it down", {"shell": "echo blue > colour.txt"}, PHASE_DONE, {"say": "Done."}
    )
    cli.model.when(
        JOURNEY_TASK,
        write_file(cli.name, "fence.txt", "ready"),
        {"shell": stray},
        {"tool": "mcp__dalang__ask", "input": ask},
    )
    prompt = f"{JOURNEY_TASK} $(date) 'é'\n" + "A line of the task.\n" * 400 + "The end."
    talk = cli.start(own_server.add_project(repo, verify=JOURNEY_VERIFY), prompt)

    question = talk.question()
    assert (question["text"], question["choices"]) == (JOURNEY_QUESTION, ["Red", "Blue"])
    message = talk.send("Write it down.")
    talk.answer(question, "2")
    talk.wait_message(message, "delivered")
    own_server.wait_done(talk.task)
    own_server.land(talk.task)

    assert repo.files("main") == {"README.md", "fence.txt", "colour.txt"}
    assert cli.model.saw(prompt)
    assert any("Blue" in text for text in cli.model.heard("tool"))
    assert not (repo.path / "mine").exists()
    assert (planted.exists(), cli.settings.read_text()) == (False, settings)
    edit, *calls = items(talk, "tool")
    assert (edit["name"], edit["status"]) == ("Edit", "ok")
    assert edit["diff"].endswith("+ready\n")
    assert [calls[0]["status"], calls[-2]["status"]] == ["failed", "ok"]
    assert [call["name"] for call in calls[1:]] == ["mcp__dalang__ask", "Bash", PHASE_DONE["tool"]]
    assert talk.run()["last_message"] == "Done."

    def is_counted():
        used = own_server.get("/usage", run=talk.run_id)["total"]
        if cli.name == "opencode":  # which tells only its cost
            return (used["tokens"], used["uncounted_turns"]) == (0, 2) and used["usd"]
        return used["tokens"] == sum(cli.model.tokens)

    talk.until(is_counted)

    [found] = [agent for agent in own_server.get("/agents", wait=True) if agent["name"] == cli.name]
    assert (found["version"], found["problem"]) == (cli.version, None)


def test_its_review_reads_the_work_and_can_write_nothing(cli, own_server, repo):
    task = own_server.finish_task(own_server.add_project(repo), "seq 77 > n.txt", agent="script")
    worktree = next(own_server.home.worktrees.rglob("n.txt")).parent
    reply = {"say": json.dumps({"summary": "It counts.", "findings": []})}
    cli.model.when("was refused", reply)
    steps = [
        read_file(cli.name, worktree / "README.md"),
        {"shell": f"touch {worktree}/a {cli.home}/b"},
    ]
    cli.model.when("Review the", *steps, write_file(cli.name, worktree / "c", "no"), reply)

    done = own_server.cli("review", "start", task["id"], "--agent", cli.name)

    assert "It counts." in done.stdout, done.stderr
    read, touched, *_ = cli.model.heard("tool")
    assert (worktree / "README.md").read_text().strip() in read
    assert "Read-only file system" in touched
    used = own_server.get("/usage", task=task["id"])["total"]
    assert (used["tokens"], used["uncounted_turns"]) == (
        (0, 1) if cli.name == "opencode" else (sum(cli.model.tokens), 0)
    )
    assert not any(path.exists() for path in (worktree / "a", cli.home / "b", worktree / "c"))
