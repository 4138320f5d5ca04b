from pathlib import Path

import pytest

from dalang.agents.permissions import is_free
from dalang.agents.signals import PermissionAsked


def request(tool: str, subject: object) -> PermissionAsked:
    return PermissionAsked(tool, "", "", "", str(subject))


@pytest.mark.parametrize(
    ("command", "free"),
    [
        ("make test | tee log", True),
        ("make test | tee log; touch x", False),
        ("git add -A && git commit -m 'Fix a; b > c'", True),
        ('dalang ask "Which one?" --choice a', True),
        ("dalang task delete 1", False),
        ("git push", False),
        ("git -c core.pager=x commit", False),
        ("git add . ; touch x", False),
        ("git add . & touch x", False),
        ("git add . && touch x", False),
        ("git add .\ntouch x", False),
        ("git add . > x", False),
        ("git add <(touch x)", False),
        ('git commit -m "$(touch x)"', False),
        ("git add a#; touch x", False),
        ("git commit -m 'unclosed", False),
        ("", False),
    ],
)
def test_only_the_named_commands_are_free(command: str, free: bool, tmp_path: Path) -> None:
    assert is_free(request("Bash", command), tmp_path, ["make test | tee log"]) is free


def test_only_the_checkpoint_itself_is_free(tmp_path: Path) -> None:
    checkpoint = tmp_path / ".claude" / "WAL.md"
    assert is_free(request("Write", checkpoint), tmp_path, [])
    assert not is_free(request("Write", checkpoint.with_name("settings.json")), tmp_path, [])
    assert not is_free(request("Write", checkpoint), tmp_path / "other", [])
    checkpoint.parent.mkdir()
    checkpoint.symlink_to(tmp_path / "elsewhere")
    assert not is_free(request("Write", checkpoint), tmp_path, [])
