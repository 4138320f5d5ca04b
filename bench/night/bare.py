"""One chore in the bare CLI, in the mode that accepts edits, with a person who counts."""

import json
import os
import shlex
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from dalang.agents.codex.launch import toml_value
from tests.support.agent_homes import AgentHome, give_up_at_once, make_agent_home
from tests.support.repos import Repo
from tests.support.scripted_model import ScriptedModel
from tests.support.scripted_model.script import place_in_whole
from tests.support.untidy_model import RESULT, SLOW_SECONDS, Chore, UntidyModel
from tests.support.waiting import wait_for

#: With no request to the model for this long, the CLI is waiting for its person.
_REST_SECONDS = SLOW_SECONDS + 14
_MOST_PROMPTS = 3
_ALLOW = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}


@dataclass(frozen=True)
class Count:
    permissions: int
    #: How often it had stopped halfway, and had to be told to go on.
    prompts: int
    is_whole: bool


def run_bare(kind: str, habit: str, folder: Path) -> Count:
    repo, asked = Repo.create(folder / "repo"), folder / "asked"
    asked.touch()

    def tmux(*words: str) -> str:
        argv = ["tmux", "-u", "-f", os.devnull, "-S", str(folder / "tmux"), *words]
        env = home.env | {"PATH": os.environ["PATH"], "CLAUDE_CODE_SANDBOXED": "1"}
        return subprocess.run(argv, env=env, capture_output=True, text=True).stdout

    with ScriptedModel() as model:
        home = make_agent_home(kind, folder / "home", model.url)
        give_up_at_once(home)
        chore = UntidyModel(model, kind, reports=False).assign(habit)
        argv = [*_command(home, repo, asked), chore.title]
        tmux("new-session", "-d", "-x", "120", "-y", "40", "-c", str(repo.path), *argv)
        try:
            wait_for(lambda: model.requests, lambda: tmux("capture-pane", "-p"), 120)
            for prompts in range(_MOST_PROMPTS + 1):  # noqa: B007
                _wait_for_rest(model)
                if _has_ended(model, chore):
                    break
                tmux("send-keys", "-l", "Go on")
                wait_for(lambda: "Go on" in tmux("capture-pane", "-p"))
                tmux("send-keys", "End", "Enter")
        finally:
            _end(int(tmux("display", "-p", "#{pid}") or 0))
    table = repo.path / chore.file
    is_whole = table.exists() and table.read_text() == RESULT
    return Count(len(asked.read_text().splitlines()), prompts, is_whole)


def _command(home: AgentHome, repo: Repo, asked: Path) -> list[str]:
    """A hook plays the person at each permission prompt: it counts it, and allows it once."""
    reply = json.dumps({"hookSpecificOutput": _ALLOW})
    allow = f"echo >> {shlex.quote(str(asked))}; echo {shlex.quote(reply)}"
    hooks = [{"hooks": [{"type": "command", "command": allow}]}]
    if home.kind == "claude":
        settings = json.dumps({"hooks": {"PermissionRequest": hooks}})
        return [*home.command, "--settings", settings, "--permission-mode", "acceptEdits"]
    trust = {str(repo.path): {"trust_level": "trusted"}}
    return [
        *(*home.command, "--no-daemon", "--dangerously-bypass-hook-trust"),
        *("--sandbox", "workspace-write", "--ask-for-approval", "on-request"),
        *("-c", f"projects={toml_value(trust)}"),
        *("-c", f"hooks.PermissionRequest={toml_value(hooks)}"),
    ]


def _wait_for_rest(model: ScriptedModel) -> None:
    seen = -1
    while seen != len(model.requests):
        seen = len(model.requests)
        time.sleep(_REST_SECONDS)


def _has_ended(model: ScriptedModel, chore: Chore) -> bool:
    places = filter(None, (place_in_whole(model.rules, each.body) for each in model.requests))
    return any(rule.when.search(chore.title) and n >= chore.length - 1 for rule, n in places)


def _end(tmux_pid: int) -> None:
    if tmux_pid:
        server = psutil.Process(tmux_pid)
        for process in [*server.children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
