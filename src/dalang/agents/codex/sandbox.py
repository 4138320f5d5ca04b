"""A permission profile for Codex's own sandbox: as closed as a run's work allows."""

import sys
from pathlib import Path

from dalang.agents.base import Json, LaunchRequest, PermissionMode
from dalang.system import git_guard

# What a commit writes in the shared `.git`. Hooks, config and the user's index stay read-only.
_COMMIT_FOLDERS = ("objects", "refs", "logs", "reftable", "lfs", "rr-cache")
# What, in a worktree's own git folder, decides which programs git runs outside the sandbox.
_STEERING_FILES = ("commondir", "gitdir", "config", "config.worktree", "hooks", git_guard.FOLDER)


def permission_profile(request: LaunchRequest) -> Json:
    edits = request.permission_mode is PermissionMode.EDITS
    access = _commit_access(request) if edits else {}
    access |= dict.fromkeys(request.hidden, "deny")
    return {
        "extends": ":workspace" if edits else ":read-only",
        "filesystem": {str(path.resolve()): kind for path, kind in access.items() if path.exists()},
        # "Enabled" means through Codex's proxy, which lets no host through without asking.
        "network": {
            "enabled": True,
            "unix_sockets": {str(request.api_socket.resolve()): "allow"},
            # On Linux the sandbox cannot tell one Unix socket from another; hence `hidden`.
            "dangerously_allow_all_unix_sockets": sys.platform == "linux",
        },
    }


def _commit_access(request: LaunchRequest) -> dict[Path, str]:
    own = request.cwd / ".git"
    if own.is_file():
        own = request.cwd / own.read_text().removeprefix("gitdir:").strip()
    return {
        **{request.git_dir / name: "write" for name in _COMMIT_FOLDERS},
        own: "write",
        **{own / name: "read" for name in _STEERING_FILES},
    }
