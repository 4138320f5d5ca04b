"""Claude Code's file tools run outside the sandbox, and are held to its view."""

import pytest

from dalang.agents.claude.gate import reply


@pytest.mark.parametrize(
    ("tool", "path", "verdict", "used"),
    [
        ("Write", "tmp/new", "allow", "own/new"),
        ("Read", "tmp/made", "allow", "own/made"),
        ("Read", "tmp/users", "ask", "tmp/users"),
        ("Read", "home/notes", "ask", "home/notes"),
        ("Read", "home/key", "deny", "home/key"),
        ("Read", "tmp/link", "deny", "home/key"),
    ],
)
def test_a_file_is_the_one_that_commands_see_and_another_is_asked_for(
    tmp_path, tool, path, verdict, used
):
    for name in ("own/made", "tmp/users", "home/notes", "home/key"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "own/link").symlink_to(tmp_path / "home/key")
    access = {"tmp": "write", "own": "write", "home": "none", "home/key": "none"}
    plan = {
        "access": {"/": "read", **{f"{tmp_path}/{name}": kind for name, kind in access.items()}},
        "private": {f"{tmp_path}/tmp": f"{tmp_path}/own"},
        "unlisted": [f"{tmp_path}/home"],
        "modes": ["acceptEdits"],
        **dict.fromkeys(("checkout", "mark")),
        "replaced": {},
    }
    given = {"file_path": f"{tmp_path}/{path}"}
    call = {"hook_event_name": "PreToolUse", "permission_mode": "acceptEdits", "tool_name": tool}

    said = reply(plan, {**call, "tool_input": given})

    assert said["permissionDecision"] == verdict
    assert said.get("updatedInput", given)["file_path"] == f"{tmp_path}/{used}"
