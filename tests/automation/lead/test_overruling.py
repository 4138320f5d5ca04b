"""Work that rests on an overruled decision does not land, or can be taken back."""

import pytest


@pytest.fixture
def decided(server, project, lead):
    """A finished task, and the path that overrules the advice which it followed."""
    lead.when_asked("colour", "Red")
    task = server.finish_task(project, "echo red > colour")
    asked = {"question": "Which colour?", "options": ["Red", "Blue"], "task": task["id"]}
    advice = server.post("/lead/ask", project=project, **asked)
    return task, f"/lead/decisions/{advice['id']}/override"


def effect(server, path, **answer):
    return server.post(path, **answer)["overrides"][-1]["effect"]


def test_it_withdraws_a_landing_unless_it_agrees(server, project, repo, decided):
    task, override = decided
    server.call("PATCH", f"/projects/{project}", json={"verify": "sleep 600"})
    server.post(f"/tasks/{task['id']}/land")
    server.wait_landing(task, "verifying")

    server.post(override, choices=["Red"])
    assert server.task(task)["outcome"] == "landing"
    assert server.refusal("POST", override, choices=["Blue"], then="revert")["status"] == 409

    assert "Taken out of the merge queue" in effect(server, override, choices=["Blue"])
    assert "overruled the lead" in server.task(task)["landing"]["reason"]
    assert "colour" not in repo.files()


def test_after_a_landing_it_offers_a_follow_up_or_a_revert(server, project, repo, decided):
    task, override = decided
    server.land(task)

    assert "--then revert|follow-up" in effect(server, override, choices=["Blue"])

    told = effect(server, override, then="follow-up")
    [added] = server.get("/tasks", project=project, stage="backlog")
    assert added["id"] in told
    assert server.task(added)["body"].endswith("my answer: Blue")
    server.post(override, then="revert")
    server.wait_landing(task, "reverted")
    assert "colour" not in repo.files()
