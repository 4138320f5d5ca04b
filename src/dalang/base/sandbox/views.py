"""What of this machine an agent's commands see, and what a project's own commands do not."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from dalang.base.sandbox import places, service
from dalang.base.sandbox.files import SandboxFiles
from dalang.base.sandbox.settings import SandboxSettings
from dalang.core.app import App
from dalang.core.home import Home, write_private
from dalang.system import git_guard, sandbox_view
from dalang.system.git_snapshot import own_dir
from dalang.system.plain_files import read_plain
from dalang.system.sandbox_programs import dalang_itself
from dalang.system.sandbox_view import Access, View

Entries = dict[Path, Access]

# What a commit writes in the shared `.git`. Hooks, config and the user's index stay read-only.
_COMMIT_FOLDERS = ("objects", "refs", "logs", "reftable", "lfs", "rr-cache", "worktrees")
# What, in a worktree's own git folder, decides which programs git runs outside the sandbox.
_STEERING = ("commondir", "gitdir", "config", "config.worktree", "hooks", git_guard.FOLDER)
# It would let a command publish under the user's name.
_PUBLISHING_TOKEN = re.compile(rb"(?m)^\s*//registry\.(npmjs\.org|yarnpkg\.com)/:_.*$")


def given(access: Access, paths: Iterable[Path]) -> Entries:
    return {Path(os.path.realpath(path)): access for path in paths}


async def wraps_commands(app: App) -> bool:
    return app.settings.of(SandboxSettings).hide_home and not await service.problem(app)


async def hiding_secrets(
    app: App,
    run_folder: Path | None = None,
    *,
    may_install: bool = False,
    read_only: Iterable[Path] = (),
    instead: Mapping[Path, Path | None] | None = None,
) -> list[str]:
    """Words to put before a command that may run an agent's code. None where no sandbox works.

    pnpm and uv link files from their caches, which cannot cross a mount. So for a command that
    `may_install`, the home's entries are hidden one by one; that misses any that comes later.
    """
    if not await wraps_commands(app):
        return []
    home = app.home
    home.environments.mkdir(mode=0o700, exist_ok=True)
    shown = [home.worktrees, home.scratch, home.environments]
    access = {Path("/"): Access.WRITE, **given(Access.READ, read_only)}
    if may_install:
        # One that begins with a dot is half written, and would be gone before it was mounted on.
        entries = (path for path in home.root.iterdir() if path.name[0] != ".")
        access |= given(Access.NONE, (path for path in entries if path not in shown))
    else:
        access |= {home.root: Access.NONE, **given(Access.WRITE, shown)}
    access[home.bin] = Access.READ
    access |= given(Access.READ, (p for p in dalang_itself() if home.root in p.parents))
    if run_folder is None:
        return sandbox_view.hiding(View(access), instead)
    access |= {run_folder: Access.WRITE, SandboxFiles(home).socket.parent: Access.READ}
    return sandbox_view.hiding(View(access, _way_to_server(home)))


def of_commands(
    app: App, env: Mapping[str, str], work: Entries, repository: Path | None, folder: Path
) -> View:
    """`work` is what is particular to the run, and `folder` a private one of that run's."""
    home, settings = app.home, app.settings.of(SandboxSettings)
    users = {places.home_of(env), Path.home()}
    search = [Path(each) for each in env.get("PATH", "").split(os.pathsep)]
    access = given(Access.READ, [Path("/"), *users])
    access |= given(Access.WRITE, [*places.temporary(env), *places.caches(env)])
    access |= given(Access.WRITE, (Path(path).expanduser() for path in settings.writable))
    access |= given(Access.NONE, [home.root, *places.keys(env), *places.keys({})])
    access |= given(Access.NONE, (Path(path).expanduser() for path in settings.hidden))
    shown = [home.bin, SandboxFiles(home).socket.parent, Path("/run/current-system")]
    shown += (p for p in dalang_itself() if home.root in p.parents)
    access |= given(Access.READ, shown)
    # Version managers keep a shell's programs in there.
    access |= {path: Access.READ for path in search if path.is_relative_to("/run")}
    access |= work | given(Access.READ, (Path(p).expanduser() for p in settings.readable))
    return View(access, _way_to_server(home), _without_tokens(users, folder), repository)


def to_commit_in(checkout: Path) -> tuple[Entries, Path | None]:
    """And the shared git folder, if it is a linked worktree."""
    if not (checkout / ".git").exists():
        return {}, None
    own = own_dir(checkout).resolve()
    steering = given(Access.READ, (own / name for name in _STEERING))
    if not (own / "commondir").exists():
        return {own: Access.WRITE, **steering}, None
    common = own.parents[1]
    entries = {common: Access.READ, **given(Access.WRITE, (common / n for n in _COMMIT_FOLDERS))}
    entries |= dict.fromkeys(own.parent.iterdir(), Access.READ)
    return entries | {
        own: Access.WRITE,
        **steering,
        **given(Access.READ, [checkout / ".git"]),
    }, common


def _way_to_server(home: Home) -> dict[Path, Path]:
    return {home.api_socket.resolve(): SandboxFiles(home).socket}


def _without_tokens(homes: Iterable[Path], folder: Path) -> dict[Path, Path]:
    replaced: dict[Path, Path] = {}
    for number, file in enumerate((home / ".npmrc").resolve() for home in homes):
        text, count = _PUBLISHING_TOKEN.subn(b"", read_plain(file))
        if count:
            write_private(replaced.setdefault(file, folder / f"npmrc-{number}"), text)
    return replaced
