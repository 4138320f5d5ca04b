"""A user's shell with a fresh HOME, for testing the `dalang` command as a real process."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tests.support.server import Server

Done = subprocess.CompletedProcess[str]
GIT_IDENTITY = "[user]\nname = Tess Tester\nemail = tess@example.com\n"


@dataclass(frozen=True)
class Shell:
    cwd: Path
    env: dict[str, str]

    @classmethod
    def fresh(cls, folder: Path) -> "Shell":
        user = folder / "user"
        user.mkdir(parents=True)
        (user / ".gitconfig").write_text(GIT_IDENTITY)
        env = {
            "HOME": str(user),
            "DALANG_HOME": str(folder / "dalang-home"),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "GIT_CONFIG_NOSYSTEM": "1",
            "BROWSER": "true",
        }
        return cls(user, env)

    def beside(self, server: Server) -> "Shell":
        """In that server's home. Closing the server then also ends what this shell started."""
        return replace(self, env=server.env | self.env | {"DALANG_HOME": str(server.home.root)})

    def within(self, folder: Path) -> "Shell":
        return replace(self, cwd=folder)

    def with_env(self, **variables: str) -> "Shell":
        return replace(self, env=self.env | variables)

    def run(self, *argv: str | Path, stdin: str = "", timeout: float = 120) -> Done:
        return subprocess.run(
            argv,
            cwd=self.cwd,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=timeout,
        )

    def ok(self, *argv: str | Path, stdin: str = "", timeout: float = 120) -> str:
        done = self.run(*argv, stdin=stdin, timeout=timeout)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.removesuffix("\n")

    def start(self, *argv: str | Path) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        return subprocess.Popen(
            argv,
            cwd=self.cwd,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            text=True,
        )

    def git(self, *arguments: str | Path) -> str:
        return self.ok("git", *arguments)

    def dalang(self, *arguments: str | Path, stdin: str = "") -> str:
        return self.ok("dalang", *arguments, stdin=stdin)

    def json(self, *arguments: str | Path, stdin: str = "") -> Any:
        return json.loads(self.dalang(*arguments, "--json", stdin=stdin))

    def refusal(self, *arguments: str | Path, stdin: str = "") -> str:
        """What `dalang` says when it fails, which is never a traceback."""
        done = self.run("dalang", *arguments, stdin=stdin)
        assert done.returncode != 0, done.stdout
        assert "Traceback" not in done.stderr, done.stderr
        return done.stderr

    def write(self, path: str, content: str | bytes) -> Path:
        file = self.cwd / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def commit(self, subject: str, files: dict[str, str]) -> None:
        for path, content in files.items():
            self.write(path, content)
        self.git("add", "--", *files)
        self.git("commit", "-qm", subject)

    def new_repo(self, name: str = "my repo") -> "Shell":
        self.git("init", "-qb", "main", name)
        inside = self.within(self.cwd / name)
        inside.commit("Start", {"README.md": "Hello\n"})
        return inside

    def subjects(self, revision: str = "HEAD") -> list[str]:
        return self.git("log", "--format=%s", revision).splitlines()
