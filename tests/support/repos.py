"""Throwaway git repositories."""

import os
import subprocess
from pathlib import Path

GIT_ENV = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
    "LANG": "C.UTF-8",
}


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, files=None, branch="main"):
        repo = cls(path)
        repo.path.mkdir(parents=True)
        repo.git("init", "--quiet", f"--initial-branch={branch}")
        repo.commit({"README.md": "# Sample\n"} if files is None else files, "Start")
        return repo

    def git(self, *args, check=True, input=None):
        done = subprocess.run(
            ["git", "-c", "protocol.file.allow=always", *map(str, args)],
            cwd=self.path,
            env=GIT_ENV,
            input=input,
            capture_output=True,
            text=True,
            errors="replace",
        )
        assert not (check and done.returncode), f"git {args}: {done.stderr}"
        return done.stdout.removesuffix("\n")

    def write(self, files):
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(text.encode() if isinstance(text, str) else text)

    def read(self, name):
        return (self.path / name).read_text()

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--force", "--", *files)
        self.git("commit", "--quiet", "--allow-empty", "--no-gpg-sign", "-m", message)
        return self.tip()

    def commit_aside(self, branch, parent, files):
        """Commit on a new branch, touching neither the checkout nor its index."""
        message = f"Work on {branch}"
        entries = "".join(
            f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items()
        )
        stream = (
            f"commit refs/heads/{branch}\ncommitter Test <test@example.com> 0 +0000\n"
            f"data {len(message.encode())}\n{message}\nfrom {parent}\n{entries}"
        )
        self.git("fast-import", "--quiet", input=stream)

    def with_origin(self):
        """Give it a bare origin that refuses forced pushes and keeps a reflog."""
        origin = Repo(self.path.with_name(f"{self.path.name}.git"))
        settings = ("-c", "receive.denyNonFastForwards=true", "-c", "core.logAllRefUpdates=true")
        self.git("clone", "--quiet", "--bare", *settings, ".", origin.path)
        self.git("remote", "add", "origin", origin.path)
        return origin

    def tip(self, revision="HEAD"):
        return self.git("rev-parse", revision)

    def files(self, revision="HEAD"):
        return set(self.git("ls-tree", "-r", "-z", "--name-only", revision).split("\0")[:-1])

    def show(self, revision, name):
        return self.git("show", f"{revision}:{name}")
