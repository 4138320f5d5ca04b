"""A home and a sample repository that exist only for one demo."""

import json
import os
import shlex
import sys
from pathlib import Path

from dalang.cli.client import Client
from dalang.cli.demo.story import SAMPLE, SCENES
from dalang.core.home import Home, write_private
from dalang.system.blocking import Repo

AGENT = "scripted-demo"
# The user's own git settings (no identity, signing, hooks) must not decide how the demo goes.
_GIT_SETTINGS = {
    "user.name": "Dalang demo",
    "user.email": "demo@example.com",
    "commit.gpgsign": "false",
    "core.hooksPath": os.devnull,
}


def make_home(folder: Path, *, pace: float) -> Home:
    # Variables that aim commands at the user's real server, or a run, must not reach the demo.
    for name in [name for name in os.environ if name.startswith(("DALANG_", "GIT_"))]:
        del os.environ[name]
    home = Home(folder / "home")
    home.create()
    command = [sys.executable, "-P", "-m", "dalang.cli.demo.agent", "--pace", str(pace)]
    config = (
        f'[server]\nport = 0\n\n[runs]\ndefault_agent = "{AGENT}"\n\n'
        f'[agents.{AGENT}]\nkind = "command"\ncommand = {json.dumps(command, ensure_ascii=False)}\n'
    )
    write_private(home.config, config)
    return home


def make_repository(folder: Path) -> Repo:
    repo = Repo(folder / "warung")
    repo.root.mkdir()
    repo.git("init", "--quiet", "--initial-branch=main")
    for key, value in _GIT_SETTINGS.items():
        repo.git("config", key, value)
    for name, content in SAMPLE.items():
        (repo.root / name).write_text(content, encoding="utf-8")
    repo.git("add", "--all", "--force")
    repo.git("commit", "--quiet", "-m", "Open the stall")
    return repo


def start_tasks(client: Client, repo: Repo) -> list[str]:
    verify = f"{shlex.quote(sys.executable)} -B -m unittest"
    project = client.post("/projects", path=str(repo.root), verify=verify)
    common = {"project": project["id"], "start": True, "land_when_done": True}
    return [client.post("/tasks", title=scene.title, **common)["id"] for scene in SCENES]
