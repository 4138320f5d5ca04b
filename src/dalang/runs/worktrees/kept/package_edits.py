"""Installed packages can be installed again, but not what somebody then wrote among them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from dalang.runs.worktrees.environment.patches import edited_in
from dalang.runs.worktrees.file_kinds import INSTALLERS_MARKS, has_cache_name
from dalang.runs.worktrees.provided import Provided

#: How long after its `package.json` a package's files may still be the installer's.
_INSTALL_SECONDS = 120


def package_edits(provided: Provided, folders: Iterable[str]) -> Iterator[str]:
    """In the `node_modules` and the virtual environments of these folders."""
    checkout, record = provided.checkout, provided.record
    since = max(record.built_at, record.provided_at) / 1e9
    for folder in (os.path.join(checkout, each) for each in ("", *folders)):
        found = list(_in_node_modules(os.path.join(folder, "node_modules"), since))
        for venv in (folder, os.path.join(folder, ".venv")):
            if os.path.isfile(os.path.join(venv, "pyvenv.cfg")):
                sites = (checkout / venv).glob("lib/python*/site-packages")
                found += [file for site in sites for file in edited_in(site, since)]
        yield from (os.path.relpath(file, checkout) for file in found)


def _in_node_modules(top: str, since: float) -> Iterator[str]:
    if os.path.islink(top) or not os.path.isdir(top):
        return
    marks = (os.path.join(top, name) for name in INSTALLERS_MARKS)
    ended = max((os.lstat(mark).st_mtime for mark in marks if os.path.lexists(mark)), default=0)
    installed = {top: ended}
    for folder, folders, files in os.walk(top):
        at = installed.pop(folder)
        # Installing another package later must not hide an edit to this one.
        if "package.json" in files:
            with suppress(OSError):
                at = min(at, os.lstat(f"{folder}/package.json").st_ctime + _INSTALL_SECONDS)
        # Tools keep their own caches in hidden folders. pnpm keeps the packages in one.
        folders[:] = [name for name in folders if name[0] != "." or name == ".pnpm"]
        installed |= {os.path.join(folder, name): at for name in folders}
        for name in (name for name in files if name[0] != "." and not has_cache_name(name)):
            with suppress(OSError):
                if os.lstat(file := os.path.join(folder, name)).st_mtime > max(at, since):
                    yield file
