"""Checkpoints under the real Claude Code, with no server. Only the model is scripted."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from dalang.work.checkpoints.wal import TEMPLATE
from tests.support.agent_homes import make_agent_home
from tests.support.scripted_model import ScriptedModel, Step
from tests.support.shell import GIT_IDENTITY, Shell
from tests.work.checkpoints.samples import FINISHED, UNFINISHED, WAL

pytestmark = pytest.mark.slow

# Words that reach the model only if the CLI expanded the slash command.
PAUSE, RESUME = "Pause the work, in this order", "Resume from the checkpoint. Never"


@dataclass
class Account:
    shell: Shell
    command: list[str]

    def converse(self, prompt: str) -> None:
        """One new conversation."""
        self.shell.ok(*self.command, stdin=prompt)


def log_in(repo: Shell, folder: Path, model: ScriptedModel) -> Account:
    home = make_agent_home("claude", folder, model.url)
    (folder / ".gitconfig").write_text(GIT_IDENTITY)
    shell = repo.with_env(**home.env, IS_SANDBOX="1", CLAUDE_CODE_DISABLE_BACKGROUND_TASKS="1")
    return Account(shell, [*home.command, "--dangerously-skip-permissions", "-p"])


@pytest.fixture
def model() -> Iterator[ScriptedModel]:
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def claude(installed: Shell, model: ScriptedModel, tmp_path: Path) -> Account:
    return log_in(installed, tmp_path / "first-account", model)


def write(path: str, content: str) -> Step:
    return {"shell": f"printf %s {shlex.quote(content)} > {path}"}


def test_the_hook_with_changes_then_without_then_a_fold(
    installed: Shell, claude: Account, model: ScriptedModel
) -> None:
    model.when("begin the menu", write(WAL, UNFINISHED + "- more\n" * 30), {"say": "Begun."})
    claude.converse("begin the menu")
    assert model.saw("Rewrite the file whole")  # the rules
    assert model.saw("goes through `/dalang-resume`")  # the pointer
    assert installed.subjects()[0].startswith("wal: flush ")  # though both folders are absent
    status = installed.json("checkpoint", "status")
    assert status["hook"] == "active"
    assert "the limit is 40" in status["problems"][0]

    claude.converse("only chat")
    assert installed.json("checkpoint", "status")["foldable"] == 1

    close = "echo menu > menu.py && git add menu.py && dalang checkpoint fold -m 'Add the menu'"
    model.when("close up", write(WAL, FINISHED), {"shell": close}, {"say": "Closed."})
    claude.converse("close up")
    assert installed.subjects()[1:] == ["Add the menu", "Install checkpoints", "Start"]
    assert installed.git("show", f"HEAD:{WAL}") == TEMPLATE.rstrip()

    model.when(RESUME, {"shell": "dalang checkpoint resume"}, {"say": "Nothing."})
    claude.converse("/dalang-resume")
    assert model.heard("tool") == ["Nothing to resume."]


def test_killed_mid_chain_then_resumed_under_another_account(
    installed: Shell, claude: Account, model: ScriptedModel, tmp_path: Path
) -> None:
    # The CLI is killed from inside its second tool call, so no turn ends and no hook fires.
    pid_file = tmp_path / "claude.pid"
    model.when("secret plan", write(WAL, UNFINISHED), {"shell": f"kill -9 $(cat {pid_file})"})
    killed = claude.shell.start(*claude.command, "follow the secret plan")
    pid_file.write_text(str(killed.pid))
    killed.communicate(timeout=90)
    assert killed.returncode == -9
    assert installed.subjects()[0] == "Install checkpoints"

    steps = [{"shell": "dalang checkpoint resume"}, write(WAL, FINISHED), {"say": "Finished."}]
    model.when(RESUME, *steps)
    log_in(installed, tmp_path / "second-account", model).converse("/dalang-resume")
    assert "Next: Call the parser from menu.py" in model.heard("tool")[0]
    assert not model.requests[-1].contains("secret plan")
    assert installed.git("show", f"HEAD:{WAL}") == FINISHED.rstrip()


def test_pause_and_resume_around_a_fan_out(
    installed: Shell, claude: Account, model: ScriptedModel
) -> None:
    def subagent(label: str) -> Step:
        model.when(f"survey {label}", write(f"{folder}/{label}.md", "fine"), {"say": "Surveyed."})
        task = {"description": label, "prompt": f"survey {label}"}
        return {"tool": "Agent", "input": task | {"subagent_type": "general-purpose"}}

    tasks = [part for label in ("api", "ui", "db") for part in ("--task", label, "scout", "look")]
    line = installed.dalang("checkpoint", "fanout", "survey", *tasks)
    folder = line.split()[1].removeprefix("run=")
    model.when("fan out", write(WAL, UNFINISHED + line), subagent("api"), subagent("ui"))
    claude.converse("fan out")

    model.when(
        PAUSE,
        write(WAL, UNFINISHED + line.replace("0/3", "2/3")),
        {"shell": "dalang checkpoint pause"},
    )
    claude.converse("/dalang-pause")
    assert "safe to leave" in model.heard("tool")[-1]
    assert installed.subjects()[0] == "wal: pause"

    model.when(RESUME, {"shell": "dalang checkpoint resume"}, subagent("db"))
    claude.converse("/dalang-resume")
    assert "results on disk: api.md, ui.md\n  no result from: db" in model.heard("tool")[0]
    assert installed.git("ls-tree", "--name-only", f"HEAD:{folder}").split() == [
        "api.md",
        "db.md",
        "run.md",
        "ui.md",
    ]
