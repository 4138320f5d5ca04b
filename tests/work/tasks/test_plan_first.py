"""What a task may do before its plan is approved. The journeys have the real CLIs."""

import pytest

from dalang.agents.read_only import why_not_only_reading
from dalang.runs.questions.plans import read_verdict
from tests.runs.questions.test_hook_questions import Hooked
from tests.support.stand_in import install_stand_in
from tests.support.talk import Talk


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("Approve", ("Approve", "")),
        ("allow", ("Approve", "")),
        ("yes, but in oak", ("Send back", "yes, but in oak")),
        ("no tests are named", ("Send back", "no tests are named")),
        ("2 floors", ("Send back", "2 floors")),
        ("deny too dear", ("Send back", "too dear")),
        ("send back: yes", ("Send back", "yes")),
    ],
)
def test_only_a_plain_yes_approves(typed, verdict):
    assert read_verdict([typed]) == verdict


@pytest.mark.parametrize(
    ("line", "reads"),
    [
        ("cd src && grep -rn 'a|b;' . 2>/dev/null | head -5", True),
        ('dalang ask "Oak; or pine?"', True),
        ("cat a; touch b", False),
        ("ls\ntouch b", False),
        ("echo laid > floor", False),
        ("echo $(touch b)", False),
        ("ls 2>/dev/null.txt", False),
        ("cat a | tee b", False),
        ("ls & touch b", False),
    ],
)
def test_a_line_of_commands_must_only_read(line, reads):
    assert (why_not_only_reading(line, ["dalang ask"], has_rg_config=False) is None) == reads


def test_a_command_agent_cannot_take_it(server, project):
    task = server.post("/tasks", project=project, title="Shed")
    assert server.cli("task", "edit", task["id"], "--plan").returncode == 0
    assert "cannot hold back" in server.refusal("POST", f"/tasks/{task['id']}/start")["message"]


def test_nothing_is_changed_whether_the_server_is_there_or_away(new_server, repo):
    install_stand_in(server := new_server)
    project = server.start().add_project(repo)
    talk = Talk(server, server.start_task(project, "Shed", agent="claude", plan_first=True))
    talk.until(lambda: server.events(talk.task, "run.launched"))
    acting = ["Write", "Monitor", "mcp__jira__create_issue", "mcp__crm__get_or_create_user"]
    reading = ["Read", "mcp__jira__getIssue", "mcp__docs__search", "mcp__dalang__ask"]

    def is_refused(tool):
        given = {"command": "touch a.py"} if tool == "Monitor" else {"file_path": "a.py"}
        with Hooked.fire(talk, "PreToolUse", tool_name=tool, tool_input=given) as hook:
            return b'"deny"' in hook.stdout.read()

    assert list(filter(is_refused, [*acting, *reading])) == acting
    server.kill()
    assert list(filter(is_refused, [*acting, *reading])) == acting
