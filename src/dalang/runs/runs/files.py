"""A run's private folder. It tells a restarted server what happened while it was away."""

import fcntl
import os
import shlex
import sys
from importlib import resources
from pathlib import Path

from dalang.agents.base import ATTACHMENTS, PLAN_GATE
from dalang.core.app import App
from dalang.core.home import Home, write_private
from dalang.runs.runs.models import Run
from dalang.system import standalone, tmux

#: In the environment of every process of a run, so that Stop can find them all.
MARK = "DALANG_RUN_ID"
PYTHON = (sys.executable, "-I", "-S")
_MISSING = (FileNotFoundError, NotADirectoryError)


class RunFiles:
    def __init__(self, home: Home, run_id: str, launch_id: str) -> None:
        self.folder = home.runs / run_id
        self.spool = self.folder / "spool"
        self.set_aside = self.folder / "set-aside"
        self.token = self.folder / "token"
        self.socket = self.folder / "socket"
        #: The calls that the link refuses when the server cannot judge them, and its reply.
        self.closed = self.folder / "closed"
        self.closed_for_plan = self.folder / PLAN_GATE
        #: In the sandbox, its CLI keeps its state and conversations here.
        self.cli = self.folder / "cli"
        self.prefix = self.folder / launch_id
        self.spec, self.prompt = self._own("spec"), self._own("prompt")
        self.instructions = self._own("instructions")
        #: A first prompt that its session has yet to send.
        self.unsent_prompt = self._own("untyped")
        self.transcript = self._own("log")
        #: Stands in for the stored intent when Stop found the database unwritable.
        self.stop_marker = self._own("stop")

    def _own(self, suffix: str) -> Path:
        return self.prefix.with_suffix(f".{suffix}")

    @property
    def was_claimed(self) -> bool:
        """Whether a keeper ever started for this launch."""
        return self._own("pid").exists()

    def keeper_pid(self) -> int | None:
        """Only while it lives. Its lock proves that; a pid alone may have been reused."""
        try:
            with self._own("pid").open() as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                except BlockingIOError:
                    return int(file.read().split()[0])
        except _MISSING:
            pass
        return None

    def exit_code(self) -> int | None:
        """Negative for a signal. None if the keeper died with the agent, or before it."""
        try:
            return int(self._own("pid").read_text().split()[1])
        except (*_MISSING, IndexError):
            return None

    def spooled(self) -> list[Path]:
        """Hook calls that were not taken in yet, oldest first."""
        try:
            with os.scandir(self.spool) as entries:
                names = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
            return [self.spool / name for name in sorted(names) if name[0] != "."]
        except _MISSING:
            return []


def install_scripts(home: Home) -> None:
    """Runs use copies in the home, which stay put while Dalang itself is upgraded."""
    scripts = {
        name: resources.files(standalone).joinpath(name).read_text(encoding="utf-8")
        for name in ("keeper.py", "link.py", "confine.py")
    }
    # -P and -E: neither the worktree nor the agent's PYTHONPATH may shadow our modules.
    scripts["dalang"] = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -E -m dalang "$@"\n'
    scripts[tmux.CONFIG_NAME] = tmux.CONFIG
    for name, text in scripts.items():
        path = home.bin / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            write_private(path, text, mode=0o700)


def attachments_folder(app: App, run: Run) -> Path:
    """Its agent may read what is here without asking."""
    folder = RunFiles(app.home, run.id, run.launch_id).folder / ATTACHMENTS
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder
