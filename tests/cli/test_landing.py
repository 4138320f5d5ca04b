"""What the command says of work that is empty, untested or held back."""

from pathlib import Path

import pytest

from tests.support.screen import Screen
from tests.support.shell import Shell


def test_a_task_with_no_changes_is_not_said_to_land(user: Shell) -> None:
    said = user.dalang("do", "Nothing\ntrue", "--verify", "true", "--land")
    assert "no changes" in said
    for shown in (said, user.dalang("task", "list"), user.dalang("landing", "list", "--history")):
        assert "landed" not in shown
    project = user.json("task", "list")[0]["project_id"]
    assert "0 tasks landed" in user.dalang("autopilot", "summary", "--project", project)


@pytest.mark.parametrize(
    "command",
    [
        "task land {id}",
        "landing add --done",
        "do More --land",
        "task add More --land",
        "pr open {id}",
    ],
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


def test_a_red_run_and_then_a_green_one_waits_with_both_logs(user: Shell, tmp_path: Path) -> None:
    verify = f"if mkdir {tmp_path}/ran; then echo first words; false; else echo last words; fi"
    said = user.refusal("do", "Work\ntouch new", "--verify", verify, "--land")
    [task] = user.json("task", "list")
    assert "failed verify, and then passed" in said
    assert f"dalang task allow {task['id']}" in said
    assert "held back" in user.refusal("task", "wait", task["id"], "--for", "landed")
    red, green = user.dalang("task", "log", task["id"]).split("Run 2 of 2: passed")
    assert "\nfirst words" in red
    assert "\nlast words" in green


def test_what_is_allowed_lands(user: Shell) -> None:
    said = user.refusal("do", "Work\nln -sf $HOME out", "--verify", "true", "--land")
    [task] = user.json("task", "list")
    assert task["held"][0] in said
    assert "held" in user.dalang("task", "list")
    user.dalang("task", "allow", task["id"])
    user.dalang("task", "wait", task["id"], "--for", "landed")
    assert "out" in user.git("ls-files").split()
