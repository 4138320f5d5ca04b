"""Where everything lives. Client commands import this, so it needs only the standard library."""

import os
import stat
import zlib
from contextlib import suppress
from pathlib import Path

from dalang.core.errors import DalangError

# A Unix socket's path holds 103 bytes on macOS and 107 on Linux; the rest is for its name.
_LONGEST_SOCKET_FOLDER = 88


class Home:
    """The folder that holds all of one instance's state."""

    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        self.config = self.root / "config.toml"
        self.database = self.root / "dalang.db"
        self.server_file = self.root / "server.json"
        self.server_lock = self.root / "server.lock"
        self.owner_token = self.root / "owner.token"
        self.update_outcome = self.root / "update.json"
        self.backups = self.root / "backups"
        self.bin = self.root / "bin"
        self.environments = self.root / "environments"
        self.kept = self.root / "kept"
        self.logs = self.root / "logs"
        self.records = self.root / "records"
        self.runs = self.root / "runs"
        self.scratch = self.root / "scratch"
        self.ssh = self.root / "ssh"
        self.trash = self.root / "trash"
        self.worktrees = self.root / "worktrees"
        self._sockets = self.root / "sockets"

    @classmethod
    def from_environment(cls) -> "Home":
        return cls(Path(os.environ.get("DALANG_HOME") or "~/.dalang"))

    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in (self.logs, self._sockets):
            folder.mkdir(mode=0o700, exist_ok=True)
        folders = (self.backups, self.bin, self.runs, self.scratch, self.trash)
        for folder in (*folders, self.kept, self.records, self.worktrees):
            # A file may be in its place. The step that needs the folder will say so.
            with suppress(FileExistsError):
                folder.mkdir(mode=0o700)

    @property
    def fingerprint(self) -> str:
        """A short name that tells this home from the user's other ones."""
        return f"{zlib.crc32(bytes(self.root)):08x}{zlib.adler32(bytes(self.root)):08x}"

    @property
    def tmux_socket(self) -> Path:
        return self._socket_folder() / "tmux"

    @property
    def api_socket(self) -> Path:
        """Where runs reach the server, whatever port it listens on."""
        return self._socket_folder() / "api"

    def _socket_folder(self) -> Path:
        """The sockets always live in the home; a deep home gets a short link to them."""
        if len(bytes(self._sockets)) <= _LONGEST_SOCKET_FOLDER:
            return self._sockets
        links = Path(f"/tmp/dalang-{os.getuid()}")
        links.mkdir(mode=0o700, exist_ok=True)
        found = links.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
            raise DalangError(
                f"{links} is not a private folder of yours. Remove it, or choose a shorter "
                "DALANG_HOME."
            )
        link = links / self.fingerprint
        if not link.is_symlink():
            link.symlink_to(self._sockets)
        return link


def write_private(path: Path, content: str | bytes, *, mode: int = 0o600) -> None:
    """Replace a file in one step, readable by its owner only from its first byte."""
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
