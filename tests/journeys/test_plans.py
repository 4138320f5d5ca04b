"""Plans with the real CLIs: nothing is built until the inbox approves."""

from pathlib import Path

import pytest

from tests.support.agent_steps import PHASE_DONE, delegate, write_file
from tests.support.talk import Talk

pytestmark = pytest.mark.slow
only_claude = pytest.mark.parametrize("real_agent", ["claude"], indirect=True)
only_codex = pytest.mark.parametrize("real_agent", ["codex"], indirect=True)

PLAN, REVISED = "# Shed\n\n1. Lay the floor", "# Shed\n\n1. Lay an oak floor"
EXIT_PLAN_MODE = {"tool": "ExitPlanMode", "input": {}}


def start(agent, repo, mode=None, **fields) -> Talk:
    server = agent.server
    project = server.add_project(repo, **({"permission_mode": mode} if mode else {}))
    task = server.post("/tasks", project=project, title="Build a shed", start=True, **fields)
    return Talk(server, task)


def build(kind):
    return write_file(kind, Path("floor.txt"), "laid"), PHASE_DONE, {"say": "Built."}


def is_built(talk) -> bool:
    return (Path(talk.server.get(f"/tasks/{talk.task['id']}")["worktree"]) / "floor.txt").exists()


def wait_built(talk):
    talk.wait_status("complete")
    assert is_built(talk)
    assert {question["kind"] for question in talk.questions("all")} == {"plan"}


@only_claude
def test_a_plan_that_claude_makes_unasked_is_approved_in_the_inbox(real_agent, repo):
    enter = {"tool": "EnterPlanMode", "input": {}}
    real_agent.model.when("Build a shed", enter, EXIT_PLAN_MODE, *build("claude"))
    talk = start(real_agent, repo, "edits")
    talk.answer(talk.question(), "allow")
    wait_built(talk)
    talk.wait_screen("accept edits on")


@only_claude
def test_reading_and_exploring_for_a_plan_need_no_question(real_agent, repo):
    reads = {"shell": "cat /etc/os-release; grep -rn Sample . --include=*.md"}
    explore = delegate("claude", "Look around", "Explore")
    real_agent.model.when("Build a shed", reads, explore, EXIT_PLAN_MODE, *build("claude"))
    talk = start(real_agent, repo, plan_first=True)
    talk.answer(talk.question(), "Yes, go ahead")
    wait_built(talk)
    assert real_agent.model.saw("README.md:1:# Sample")


@only_claude
def test_plan_mode_ends_in_the_mode_of_the_launch_across_a_restart(real_agent, repo):
    early = {"shell": "echo laid > floor.txt"}
    real_agent.model.when("Build a shed", early, EXIT_PLAN_MODE, EXIT_PLAN_MODE, *build("claude"))
    talk = start(real_agent, repo, "bypass", plan_first=True)
    talk.wait_screen("plan mode")
    talk.answer(first := talk.question(), "Use oak")
    talk.until(lambda: real_agent.model.saw("Use oak"))
    second = talk.until(lambda: [q for q in talk.questions() if q["id"] != first["id"]])[0]
    talk.server.kill()
    talk.server.start()
    assert not is_built(talk)
    talk.answer(second, "approve")
    wait_built(talk)
    talk.wait_screen("bypass permissions on")


def test_a_plan_in_the_last_words_outlives_its_process(real_agent, repo):
    kind, model = real_agent.kind, real_agent.model
    model.when("I approve your plan", *build(kind))
    model.when("Use oak", *build(kind)[:2], {"say": REVISED})
    model.when("Build a shed$", {"say": f"Here it is.\n<proposed_plan>\n{PLAN}\n</proposed_plan>"})
    talk = start(real_agent, repo, plan_first=True)
    first = talk.question()
    assert (first["kind"], first["detail"]) == ("plan", PLAN)
    talk.server.post(f"{talk.path}/pause")
    talk.wait_status("parked")
    talk.answer(first, "send back: Use oak")
    talk.server.post(f"{talk.path}/resume")
    second = talk.question()
    assert (second["detail"], is_built(talk)) == (REVISED, False)
    talk.answer(second, "approve")
    wait_built(talk)


@only_claude
def test_a_plan_approved_by_message_lets_claude_leave_plan_mode(real_agent, repo):
    real_agent.model.when("I approve your plan", EXIT_PLAN_MODE, *build("claude"))
    real_agent.model.when("Build a shed", {"say": PLAN})
    talk = start(real_agent, repo, plan_first=True)
    talk.answer(talk.question(), "approve")
    wait_built(talk)
    assert len(talk.questions("all")) == 1


@only_codex
def test_a_feature_hands_in_its_plan_file(real_agent, repo):
    kind, model = real_agent.kind, real_agent.model
    plan = write_file(kind, Path("docs/plans/shed.md"), "- [x] Lay the floor")
    model.when("I approve your plan", *build(kind))
    model.when("Build a shed", *[PHASE_DONE] * 3, plan, PHASE_DONE, *build(kind))
    talk = start(real_agent, repo, flow="feature", plan_first=True)
    question = talk.question()
    talk.until(lambda: talk.run()["last_message"] == "Built.")
    assert (question["detail"], is_built(talk)) == ("- [x] Lay the floor", False)
    assert talk.server.get(f"/tasks/{talk.task['id']}")["stage"] == "planning"
    talk.answer(question, "approve")
    wait_built(talk)
