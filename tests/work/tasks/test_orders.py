"""How much a task's agent is told."""

import json

import pytest

from tests.support.stand_in import install_stand_in
from tests.support.waiting import wait_for


@pytest.fixture
def server(new_server):
    install_stand_in(new_server)
    return new_server.start()


def orders(server, task) -> str:
    wait_for(lambda: server.events(task, "run.launched"))
    told = server.get(f"/runs/{task['run_id']}/prompt")
    return f"{told['instructions']}\n{told['prompt']}"


def test_a_quick_task_gets_at_most_150_words_and_the_users_folder(server, repo):
    repo.commit({"docs/README.md": "Index", "web/src/app.js": "1"})
    server.add_project(repo, verify="npm run test")
    add = ("task", "add", "Oil the hinge", "--agent", "claude", "--start", "--json")
    told = orders(server, json.loads(server.cli(*add, cwd=repo.path / "web/src").stdout))
    assert len(told.split()) <= 150
    assert all(words in told for words in ("folder web/src", "npm run test", "docs/README.md"))


def test_a_feature_gets_the_rest_and_the_top_readme_is_no_index(server, project):
    told = orders(server, server.start_task(project, "Oil it", agent="claude", flow="feature"))
    assert "Keep a checkpoint" in told
    assert "rate_subagent" in told
    assert "docs index" not in told


def test_a_quick_task_gets_a_template_that_the_project_rewrote(server, project, repo):
    repo.commit({".dalang/prompts/checkpoints/keeping.md": "Note every step in {{ path }}."})
    assert "Note every step" in orders(server, server.start_task(project, "Oil it", agent="claude"))
