"""What the command says of work that is empty, untested or held back."""

import pytest

from tests.support.screen import Screen
from tests.support.shell import Shell


def test_a_task_with_no_changes_is_not_said_to_land(user: Shell) -> None:
    said = user.dalang("do", "Nothing\ntrue", "--verify", "true", "--land")
    assert "no changes" in said
    for shown in (said, user.dalang("task", "list"), user.dalang("landing", "list", "--history")):
        assert "landed" not in shown
    assert "0 tasks landed" in user.dalang("autopilot", "summary")


@pytest.mark.parametrize(
    "command", ["task land {id}", "landing add --done", "do More --land", "task add More --land"]
)
def test_a_terminal_is_asked_before_an_unverified_landing(
    screen: Screen, user: Shell, command: str
) -> None:
    task = user.json("do", "Work\ntouch new")
    screen.enter(f'dalang {command.format(**task)}; echo "status $?"')
    screen.expect("Land it unverified? [y/N]")
    screen.enter("n")
    screen.expect("status 1")
    assert [each["landing"] for each in user.json("task", "list")] == [None]


def test_yes_lands_unverified_without_a_question(screen: Screen, user: Shell) -> None:
    task = user.json("do", "Work\ntouch new")
    screen.enter(f"dalang task land {task['id']} --yes")
    screen.expect("Queued.")
