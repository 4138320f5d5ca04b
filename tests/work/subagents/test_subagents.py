"""Definitions. The shared server's global ones are left as they were found."""

import json
from collections import Counter

import pytest

from dalang.work.subagents import evaluation, roster

WORDS = {"description": "Helps.", "prompt": "Help."}


@pytest.fixture
def call(server, project):
    def request(method, path="", /, scope=project, **body):
        url = f"/api/subagents/{path}".rstrip("/")
        return server.http.request(method, url, params={"project": scope}, json=body or None)

    return request


def test_every_built_in_one_has_a_case_that_an_empty_report_fails(call):
    listed, cases = call("GET").json(), evaluation.cases().values()
    assert Counter((each["enabled"], each["policy"]) for each in listed) == {
        (True, "read-only"): 8,
        (False, "isolated-worktree"): 5,
        (False, "read-only"): 3,
    }
    assert list(call("GET", "build").json()["unavailable"]) == ["codex"]
    assert (len(cases), {case.subagent for case in cases}) == (20, set(roster.built_in()))
    for case in cases:
        assert case.anchor in case.files
        assert not any(evaluation.score(case, "").values())


def test_a_projects_own_shadows_or_hides_the_global_one(server, project, call):
    shipped = call("GET", "scout").json()
    changed = server.cli("subagent", "set", "scout", "--project", project, "--disable", "--json")

    hidden = json.loads(changed.stdout)
    assert (hidden["enabled"], hidden["shadows"], hidden["origin"]) == (False, True, "project")
    assert hidden["definition_hash"] == shipped["definition_hash"]
    assert call("GET", "scout", scope="").json() == shipped
    capped = call("PATCH", "scout", max_turns=5).json()
    assert capped["definition_hash"] != shipped["definition_hash"]
    assert call("PATCH", "scout", name="other").status_code == 422
    call("DELETE", "scout")
    assert call("GET", "scout").json() == shipped
    assert call("DELETE", "scout").status_code == 409


def test_mentions_form_no_cycle_and_no_long_chain(project, call):
    call("POST", name="one", mentions=["qa"], **WORDS)
    call("POST", name="two", mentions=["one"], **WORDS)
    deep = call("POST", name="three", mentions=["two"], **WORDS)
    assert (deep.status_code, deep.json()["error"]["code"]) == (409, "mention_depth")

    call("PATCH", "scout", mentions=["qa"])
    cycle = call("PATCH", "qa", scope="", mentions=["scout"])

    assert cycle.status_code == 409
    assert any(
        f"in project {project}: {loop}" in cycle.json()["error"]["message"]
        for loop in ("qa → scout → qa", "scout → qa → scout")
    )
    assert call("GET", "qa", scope="").json()["mentions"] == []
    call("DELETE", "scout")


def test_only_what_is_submitted_is_checked_against_the_catalog(repo, call):
    (servers := repo.path / ".mcp.json").write_text('{"mcpServers": {"tracker": {}}}')
    assert call("POST", name="filer", tools=["Read", "mcp__tracker"], **WORDS).status_code == 201
    servers.unlink()

    assert call("PATCH", "filer", prompt="File it.").status_code == 200
    stale = call("PATCH", "filer", tools=["Read", "mcp__tracker"])
    assert "'mcp__tracker' is no tool" in stale.json()["error"]["message"]
    assert call("PATCH", "filer", tools=["*", "Read"]).status_code == 400
    assert call("PATCH", "filer", tools=["Write"], policy="read-only").status_code == 422
    assert call("PATCH", "filer", mentions=["nobody"]).status_code == 422
    assert call("PATCH", "filer", tools=[]).json()["tools"] == []
    assert call("POST", name="phase-plan", **WORDS).status_code == 422
    assert call("POST", name="filer", **WORDS).status_code == 409
