import json
import re

import pytest

from dalang.work.checkpoints.wal import TEMPLATE
from tests.support.shell import Done, Shell
from tests.work.checkpoints.samples import FINISHED, UNFINISHED, WAL


def run_hook_by_hand(shell: Shell) -> Done:
    settings = json.loads((shell.cwd / ".claude/settings.json").read_text())
    command = settings["hooks"]["Stop"][0]["hooks"][0]["command"]
    done = shell.with_env(CLAUDE_PROJECT_DIR=str(shell.cwd)).run("/bin/sh", "-c", command)
    assert (done.returncode, done.stdout) == (0, "")
    return done


def failing_git_hook(shell: Shell) -> None:
    shell.write(".git/hooks/commit-msg", "#!/bin/sh\necho bad subject >&2; exit 1").chmod(0o755)


def test_the_hook_commits_only_the_checkpoints_paths(installed: Shell) -> None:
    installed.commit("Ignore churn", {".gitignore": "*.tmp\n"})
    for path in (WAL, ".claude/agent-memory/notes.md", ".claude/agent-memory/x.tmp", "staged.txt"):
        installed.write(path, UNFINISHED)
    installed.git("add", "staged.txt")
    installed.git("config", "commit.gpgsign", "true")
    failing_git_hook(installed)

    run_hook_by_hand(installed)

    assert re.fullmatch(r"wal: flush \d{8}T\d{4}\s*", installed.git("log", "-1", "--format=%B"))
    committed = installed.git("show", "--name-only", "--format=").split()
    assert committed == [WAL, ".claude/agent-memory/notes.md"]
    assert installed.git("status", "--porcelain") == "A  staged.txt"
    assert installed.json("checkpoint", "status")["hook"] == "staged"


def test_no_change_means_no_commit_and_no_output(installed: Shell) -> None:
    assert run_hook_by_hand(installed).stderr == ""
    assert installed.json("checkpoint", "flush") == {"commit": None}
    assert installed.subjects()[0] == "Install checkpoints"


@pytest.mark.parametrize("busy", ["index.lock", "MERGE_HEAD"])
def test_a_busy_repository_is_skipped_and_caught_up_with(installed: Shell, busy: str) -> None:
    installed.write(WAL, UNFINISHED)
    lock = installed.write(f".git/{busy}", installed.git("rev-parse", "HEAD"))
    run_hook_by_hand(installed)
    assert busy in installed.refusal("checkpoint", "pause")
    assert installed.subjects()[0] == "Install checkpoints"
    lock.unlink()
    assert installed.json("checkpoint", "flush")["commit"] == installed.git("rev-parse", "HEAD")


def test_a_missing_script_does_not_block_the_stop(installed: Shell) -> None:
    (installed.cwd / ".claude/hooks/dalang-wal-flush.sh").unlink()
    assert run_hook_by_hand(installed).returncode == 0


def test_inside_a_run_nothing_is_committed(installed: Shell) -> None:
    run = installed.with_env(DALANG_RUN_DIR=str(installed.cwd.parent))
    run.write(WAL, UNFINISHED)
    run_hook_by_hand(run)
    assert run.json("checkpoint", "flush") == run.json("checkpoint", "pause") == {"commit": None}
    assert run.git("status", "--porcelain") == f" M {WAL}"


def test_pause_is_safe_only_with_a_valid_checkpoint(installed: Shell) -> None:
    installed.write(WAL, UNFINISHED + "- more\n" * 30)
    assert "the limit is 40" in installed.refusal("checkpoint", "pause")
    assert "wal: pause" not in installed.subjects()
    installed.write(WAL, UNFINISHED)
    assert "safe to leave" in installed.within(installed.cwd / ".claude").dalang(
        "checkpoint", "pause"
    )
    assert installed.subjects()[0] == "wal: pause"


def test_resume_warns_only_of_a_later_writer(installed: Shell) -> None:
    assert installed.dalang("checkpoint", "resume") == "Nothing to resume."
    installed.write(WAL, UNFINISHED)
    assert "Call the parser from menu.py" in installed.dalang("checkpoint", "resume")
    assert installed.json("checkpoint", "resume", "--started-at", "2026-03-16")["problems"] == []
    [warning] = installed.json("checkpoint", "resume", "--started-at", "2026-03-12")["problems"]
    assert "someone else" in warning


def test_fold_stops_at_the_first_other_subject(installed: Shell) -> None:
    installed.commit("wal: flush 1", {WAL: "one"})
    installed.commit("Earlier closing commit", {"a.txt": "a"})
    installed.commit("wal: flush 2", {WAL: UNFINISHED})
    installed.commit("wal: pause", {WAL: FINISHED})
    installed.git("add", installed.write("b.txt", "b"))

    folded = installed.json("checkpoint", "fold", "-m", "Close")

    assert folded["count"] == 2
    assert "+- [x] Document it" in folded["diff"]
    assert installed.subjects()[:3] == ["Close", "Earlier closing commit", "wal: flush 1"]
    assert installed.git("show", "--name-only", "--format=").split() == [WAL, "b.txt"]
    assert (installed.cwd / WAL).read_text() == TEMPLATE


def test_fold_never_rewrites_a_pushed_commit(installed: Shell) -> None:
    installed.git("init", "-q", "--bare", "../origin.git")
    installed.git("remote", "add", "origin", "../origin.git")
    installed.commit("wal: flush pushed", {WAL: "one"})
    installed.git("push", "-q", "origin", "main")
    installed.commit("wal: flush local", {WAL: "two"})
    assert installed.json("checkpoint", "fold")["count"] == 1
    assert installed.subjects()[0] == "wal: flush pushed"
    assert installed.git("status", "--porcelain") == f"M  {WAL}"


def test_a_refused_closing_commit_undoes_the_fold(installed: Shell) -> None:
    installed.commit("wal: flush 1", {WAL: FINISHED})
    failing_git_hook(installed)
    assert "bad subject" in installed.refusal("checkpoint", "fold", "-m", "Close")
    assert installed.subjects()[0] == "wal: flush 1"


def test_fold_keeps_an_unfinished_checkpoint(installed: Shell) -> None:
    installed.commit("wal: flush 1", {WAL: UNFINISHED})
    installed.dalang("checkpoint", "fold", "-m", "Half way")
    assert (installed.cwd / WAL).read_text() == UNFINISHED


@pytest.mark.parametrize(("purpose", "label"), [("../up", "a"), ("review", "run")])
def test_fan_out_names_must_be_usable_as_files(bare: Shell, purpose: str, label: str) -> None:
    assert "file" in bare.refusal("checkpoint", "fanout", purpose, "--task", label, "role", "gist")
    assert not (bare.cwd / ".claude").exists()
