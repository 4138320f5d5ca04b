"""Subagents in the real CLIs."""

import json
import threading
from pathlib import Path

import pytest

from tests.support.agent_steps import delegate, write_file
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow


def test_a_read_only_subagent_is_refused_a_write_even_with_the_server_away(
    real_agent, own_server, repo
):
    server, model, kind = own_server, real_agent.model, real_agent.kind
    project, away = server.add_project(repo, permission_mode="bypass"), threading.Event()
    other = server.get(f"/agents/{kind}/models")["models"][-1]["name"]
    server.call("PUT", "/orchestrations/quick", json={"phases": {"do": {"model": other}}})
    model.when(
        "Look around",
        {"shell": "touch shell.txt"},
        write_file(kind, Path("tool.txt"), "no"),
        delegate(kind, "Write for me"),
        {"shell": "ls"},
        {"shell": "touch away.txt", "until": away},
        {"say": "Status: done"},
    )
    model.when("Do the phase", {"shell": "touch phase.txt"})
    jobs = ("Look around", "test-auditor"), ("Do the phase", "phase-do")
    model.when("Inspect", *(delegate(kind, *job) for job in jobs))
    talk = real_agent.start(project, "Inspect the fence")

    def requests(job):
        return [request for request in model.requests if job in request.texts("user")]

    def results():
        return [text for request in requests("Look around")[-1:] for text in request.texts("tool")]

    talk.until(lambda: len(results()) == 4 and len(requests("Do the phase")) == 2)
    server.kill()
    away.set()
    wait_for(lambda: len(results()) == 5)
    server.start()

    shell, _tool, _delegation, listing, unjudged = results()
    assert "test-auditor is read-only" in shell
    assert "README.md" in listing
    assert "Dalang cannot be reached" in unjudged
    worktree = Path(server.task(talk.task)["worktree"])
    assert {file.name for file in worktree.iterdir()} == {".git", "README.md", "phase.txt"}
    assert not requests("Write for me")
    assert server.events(talk.task, "run.tool_refused")
    assert requests("Look around")[0].contains("You judge tests")
    assert requests("Do the phase")[0].body["model"] != model.requests[0].body["model"]

    def used():
        return server.get("/subagent-invocations", name="test-auditor")

    talk.until(lambda: used()[0]["report"] == "Status: done")
    rating = {"name": "test-auditor", "rating": "rework"}
    model.when("Rate it", {"tool": "mcp__dalang__rate_subagent", "input": rating})
    talk.wait_status("idle")
    talk.send("Rate it")
    talk.until(lambda: used()[0]["rating"])
    counts = [(m["name"], m["pending"], m["rework"]) for m in server.get("/subagent-metrics")]
    assert counts == [("phase-do", 1, 0), ("test-auditor", 0, 1)]


@pytest.mark.parametrize("real_agent", ["claude"], indirect=True)
def test_an_isolated_subagent_writes_in_neither_worktree_nor_checkout(real_agent, own_server, repo):
    own_server.call("PATCH", "/subagents/build", json={"enabled": True})
    real_agent.model.when("Try it", {"shell": "touch tried.txt"})
    real_agent.model.when("Build", delegate("claude", "Try it", "build"))
    talk = real_agent.start(own_server.add_project(repo), "Build the fence")

    [file] = talk.until(lambda: list(own_server.folder.rglob("tried.txt")))

    assert file.parents[1] == own_server.home.runs / talk.run_id / "isolated"
    assert (file.parent / "README.md").exists()
    assert not (repo.path / ".claude").exists()


def test_an_eval_scores_the_childs_report_and_not_the_parents(real_agent, own_server, tmp_path):
    model, kind = real_agent.model, real_agent.kind
    handoff = "Status: done\nAnchors: stats.py:2\nConfidence: high\nUnchecked: nothing"
    wait = [{"tool": "wait_agent", "input": {}}] if kind == "codex" else []
    parents = {"say": f"An empty list is a ZeroDivisionError.\n{handoff}"}
    model.when(
        "Start the subagent `edge-case`", delegate(kind, "Judge", "edge-case"), *wait, parents
    )
    model.when("^Judge$", {"say": f"It mishandles an empty list.\n{handoff}"})

    done = own_server.cli("subagent", "eval", "empty-input", "--out", tmp_path / "out", "--json")

    assert done.stdout, done.stderr
    summary = json.loads(done.stdout)
    [case] = json.loads(Path(summary["report"]).read_text())
    missed = [name for name, met in case["checks"].items() if not met]
    assert (done.returncode, missed) == (1, ["finds ZeroDivision|by zero"]), case
    assert not list(own_server.home.scratch.iterdir())


@pytest.mark.parametrize("real_agent", ["claude"], indirect=True)
def test_the_repositorys_own_subagent_keeps_its_name_and_its_rights(real_agent, repo):
    own = "---\nname: qa\ndescription: Tries things\n---\nYou are the shop's tester."
    repo.commit({".claude/agents/qa.md": own})
    real_agent.model.when("^Try it", {"shell": "touch tried && echo tried-$((1 + 1))"})
    real_agent.model.when("Inspect", delegate("claude", "Try it", "qa"))

    talk = real_agent.start(real_agent.server.add_project(repo), "Inspect the fence")

    talk.until(lambda: real_agent.model.saw("tried-2"))
