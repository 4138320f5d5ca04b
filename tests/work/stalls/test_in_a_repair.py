import pytest


@pytest.fixture
def project(server, repo):
    return server.add_project(repo, verify="test -e fixed")


def send_for_repair(server, agent):
    agent.report()
    agent.stop()
    server.wait_done(agent.task)
    assert server.land(agent.task)["state"] in ("failed", "conflict")
    server.post(f"/tasks/{agent.task['id']}/repair")
    assert "could not land" in agent.next_prompt()


def fix_and_land(server, agent):
    agent.write("fixed", "yes")
    agent.stop("Fixed.")
    server.wait_landing(agent.task, "landed")


def test_a_question_in_prose_keeps_the_repair_open(server, agent):
    agent.write("app", "bug")
    send_for_repair(server, agent)

    agent.stop("Is the test wrong, or the code?")

    agent.answer(agent.question(), "The code")
    assert "My answer: The code" in agent.next_prompt()
    fix_and_land(server, agent)
    assert len(server.get("/landings", task_id=agent.task["id"])) == 2


def test_a_turn_that_changes_nothing_gets_one_reminder_and_later_work_rejoins(server, agent):
    agent.write("app", "bug")
    send_for_repair(server, agent)
    agent.stop("Let me look into it.")
    assert "you have changed nothing" in agent.next_prompt()
    agent.stop("OK.")
    server.wait_task(agent.task, lambda task: not task["landing"]["repairing"])
    server.wait_landing(agent.task, "failed")

    agent.send("Add the file")

    agent.next_prompt()
    fix_and_land(server, agent)


def test_a_conflict_that_is_resolved_after_the_task_was_held_rejoins(server, repo, agent):
    agent.write("README.md", "agent\n")
    repo.commit({"README.md": "user\n"})
    send_for_repair(server, agent)
    for _ in range(2):
        agent.stop("I see two versions.")
        agent.next_prompt()
    agent.stop("I see two versions.")
    worktree = server.wait_task(agent.task, lambda task: task["problem"])["worktree"]

    agent.send("Keep both")

    agent.next_prompt()
    agent.write("README.md", "both\n")
    repo.git("-C", worktree, "add", "README.md")
    fix_and_land(server, agent)


def test_a_repair_that_was_withdrawn_does_not_rejoin(server, agent):
    agent.write("app", "bug")
    send_for_repair(server, agent)
    before = server.call("DELETE", f"/tasks/{agent.task['id']}/land")

    agent.write("fixed", "yes")
    agent.stop("Fixed.")

    after = server.wait_task(agent.task, lambda task: task["end_commit"] != before["end_commit"])
    assert after["landing"]["id"] == before["landing"]["id"]
