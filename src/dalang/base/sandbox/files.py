"""The sandboxes' folder in the home."""

from pathlib import Path

from dalang.core.home import Home

#: Where a sandboxed run finds the server.
API_SOCKET = Path("/run/dalang/api/socket")


class SandboxFiles:
    def __init__(self, home: Home) -> None:
        self.root = home.root / "sandboxes"
        #: The allowlist, as every live sandbox reads it.
        self.hosts = self.root / "hosts"
        self.refusals = self.root / "refusals"
        #: A second name of the server's socket, in a folder that is safe to show.
        self.socket = self.root / "api" / API_SOCKET.name

    def home_for(self, checkout: Path) -> Path:
        """Shared by a checkout's commands and its agent, so that what `setup` fetched stays."""
        return self.root / "homes" / checkout.name
