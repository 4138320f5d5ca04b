"""How Codex is confined, and the mode that its user chose."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dalang.agents.base import LaunchRequest, OwnMode, PermissionMode
from dalang.agents.codex.gate import WRAPPER
from dalang.agents.hooks import Json
from dalang.agents.reach import GATE_FOLDER, Reach, install
from dalang.agents.terminal.hooks import command_hook
from dalang.system.plain_files import read_plain
from dalang.system.sandbox_view import Access, View

_WORDS = {Access.WRITE: "write", Access.READ: "read", Access.NONE: "deny"}
_RESTRICTING = re.compile(rb"""decision\s*=\s*["'](prompt|forbidden)""")
_UNCONFINED = {"--dangerously-bypass-approvals-and-sandbox", "--yolo"}


def own_mode(command: Sequence[str], config: Mapping[str, object]) -> OwnMode | None:
    confined, asks = config.get("sandbox_mode"), config.get("approval_policy")
    if confined == "danger-full-access" or _UNCONFINED.intersection(command):
        return OwnMode("danger-full-access", (PermissionMode.BYPASS,))
    if confined == "read-only" or config.get("default_permissions") == ":read-only":
        return OwnMode("read-only", (PermissionMode.ASK,), kept_with=PermissionMode.ASK)
    if asks not in (None, "on-request"):
        name = asks if isinstance(asks, str) else "granular"
        return OwnMode(name, (), kept_with=PermissionMode.AUTO)
    if profile := config.get("default_permissions"):
        return OwnMode(str(profile), ()) if profile != ":workspace" else None
    return None


def file_rules(reach: Reach) -> dict[str, str]:
    files = {path: word for access, word in _WORDS.items() for path in reach.existing(access)}
    # What it hides stays hidden even from a command that you allow outside. So where Dalang's
    # sandbox confines its commands, only secrets are.
    files = {path: word for path, word in files.items() if Path(path) not in reach.view.unlisted}
    if reach.is_left_to_cli:
        files |= dict.fromkeys(map(str, _unneeded(reach.view)), _WORDS[Access.NONE])
    hidden = {Path(path) for path, word in files.items() if word == _WORDS[Access.NONE]}
    for path in hidden:  # it does not start with one hidden place below another
        is_needed = reach.is_left_to_cli and reach.view.at(path.parent) is not Access.NONE
        if not (is_needed or hidden.isdisjoint(path.parents)):
            del files[str(path)]
    return files


def _unneeded(view: View) -> Iterator[Path]:
    """The unlisted folders piece by piece, since it reads nothing below one that is hidden."""
    shown = [path for path, access in view.access.items() if access is not Access.NONE]
    on_the_way = {folder for path in (*shown, *view.links) for folder in path.parents}
    pending = list(view.unlisted)
    for path in pending:
        if path in on_the_way:
            with suppress(OSError):
                pending += (entry for entry in path.iterdir() if entry not in view.access)
        elif not os.path.islink(path) and (os.path.isdir(path) or os.path.isfile(path)):
            yield path


def permission_profile(request: LaunchRequest, reach: Reach) -> Json:
    """For its file tools, and for its commands where Dalang has no sandbox to give them."""
    may_edit, cwd = request.permission_mode is not PermissionMode.ASK, request.cwd.resolve()
    files = file_rules(reach)
    if reach.enter:
        # It leaves empty folders in each that it may write, and takes no `bwrap` from below one.
        own = {cwd, *(path for path in reach.temporary if path not in request.folder.parents)}
        files = {p: word for p, word in files.items() if word != "write" or Path(p) in own}
    return {
        "extends": ":read-only",
        "filesystem": files,
        # "Enabled" means through its proxy. On Linux it can allow all Unix sockets or none.
        "network": {
            "enabled": True,
            "domains": {host.partition(":")[0]: "allow" for host in reach.hosts},
            "allow_local_binding": may_edit,
            "unix_sockets": {str(request.api_socket.resolve()): "allow"},
        },
    }


def stand_in(request: LaunchRequest, reach: Reach) -> Path | None:
    """The folder to put first on its PATH."""
    if not reach.enter:
        return None
    may_edit = request.permission_mode is not PermissionMode.ASK
    cases = " ".join(
        f"{shlex.quote(str(folder))}) printf %s {shlex.quote(str(own))} ;;"
        for folder, own in reach.view.private.items()
    )
    heading = (
        f"real={shlex.quote(shutil.which('bwrap') or 'bwrap')}\n"
        f"writable={shlex.quote(str(request.cwd.resolve()) if may_edit else '')}\n"
        f'own() {{ case $1 in {cases} *) printf %s "$1" ;; esac; }}\n'
        f'enter() {{ exec {shlex.join(reach.enter)} "$@"; }}\n'
    )
    to = request.folder / GATE_FOLDER / "bin" / "bwrap"
    return install(__package__, "bwrap.sh", to, heading).parent


def gate_hooks(request: LaunchRequest, home: Path) -> list[Json]:
    """None for a user with rules to ask or forbid, which would not see into a wrapped command."""
    rules = (file for folder in (home, request.cwd / ".codex") for file in folder.glob("rules/*"))
    if any(_RESTRICTING.search(read_plain(file, follow=True)) for file in rules):
        return []
    script = install(__package__, "gate.py", request.folder / GATE_FOLDER / "gate.py")
    return [{"matcher": "Bash", **command_hook([*request.python, str(script)])}]


def unwrapped(command: str) -> str:
    """As the model wrote it."""
    with suppress(ValueError):
        if command.startswith(WRAPPER) and command == WRAPPER + shlex.quote(
            inner := shlex.split(command)[-1]
        ):
            return inner
    return command
